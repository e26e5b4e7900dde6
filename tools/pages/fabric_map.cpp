#include "tools/pages/fabric_map.hpp"

#include <charconv>

#include "base/format.hpp"
#include "tools/report/result_report.hpp"

namespace closim::inline pages {
namespace {

constexpr std::string_view switch_prefix = "switch/";
constexpr std::size_t links_beside_view = 5;
constexpr std::size_t links_of_line = 20;

[[noreturn]] void refuse_part(std::string_view text) {
  throw InputError({"closim serve"},
                   fmt::format("this fabric has no part {}; pick one from its map", quote(text)));
}

std::uint32_t number_below(std::size_t limit, std::string_view text) {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number >= limit) refuse_part(text);
  return number;
}

NodeId switch_named(const Fabric& fabric, std::string_view id) {
  return NodeId{number_below(fabric.switch_count(), id.substr(switch_prefix.size()))};
}

// The text before the first separator, and that after it.
std::pair<std::string_view, std::string_view> split_once(std::string_view text, char separator) {
  const std::size_t at = std::min(text.find(separator), text.size());
  return {text.substr(0, at), text.substr(std::min(at + 1, text.size()))};
}

ViewLoad load_of_cables(const CableLoads& loads, std::span<const CableId> cables) {
  ViewLoad sum;
  for (const CableId cable : cables) sum.add(loads.of(cable));
  return sum;
}

// The links that the diagnosis names, the worst first.
Json blamed_links(const Result& result) {
  constexpr std::size_t most = 3;
  constexpr double notable_slowdown = 1.0001;
  Json blamed = Json::array();
  const auto add = [&](LinkId link, std::string_view why) {
    const std::string part = link_target(link).part;
    if (blamed.size() < most &&
        std::ranges::none_of(blamed, [&](const Json& other) { return other["part"] == part; }))
      blamed.push_back({{"part", part},
                        {"name", link_text(name_link(result.views->cluster.fabric(), link))},
                        {"why", why}});
  };
  if (!result.congestion) return blamed;
  for (const CongestionTree& tree : packet_side(result).congestion.value().trees)
    add(tree.root, "its queue stops other links");
  for (const JobResult& job : result.jobs) {
    const auto traffic = std::ranges::find_if(
        job.critical_path, [](const CriticalTraffic& one) { return one.link.has_value(); });
    if (traffic != job.critical_path.end())
      add(traffic->link.value().link,
          (job.contention() > notable_slowdown ? "it holds back "
                                               : "no link is contended, and this one's speed paces ") +
              shortened(job.name));
  }
  if (blamed.empty() && !result.congestion->hottest_links.empty())
    add(result.congestion->hottest_links[0].load.link, "it is the busiest");
  return blamed;
}

}  // namespace

Json load_json(const ViewLoad& load) {
  return {load.cables, load.down, load.slowed, significant(load.gbps), significant(load.highest, 4)};
}

FabricMap::FabricMap(const Result& result)
    : result_(result),
      fabric_(result.views->cluster.fabric()),
      scopes_(result.views->cluster.topology(),
              result.bisection ? result.bisection->order : std::vector<HostId>()),
      mean_loads_(*result.views),
      whole_(view_scope(fabric_, scopes_, {})) {}

Json FabricMap::overview() const {
  const Views& views = *result_.views;
  double highest = 0;
  for (const ViewBundle& bundle : whole_.bundles)
    highest = std::max(highest, load_of_cables(mean_loads_, bundle.cables).highest);
  Json json = {{"loaded", views.loads.has_value()},
               {"highest", highest},
               {"blamed", blamed_links(result_)},
               {"trees", trees()}};
  if (result_.bisection && result_.bisection->non_blocking_gbps > 0)
    json["cut"] =
        fmt::format("Bisection: {}, {} of non-blocking", format_rate(result_.bisection->upper_gbps * 1e9),
                    format_percent(result_.bisection->ratio()));
  if (!views.loads || !views.loads->history) return json;
  const Intervals intervals = intervals_of(views);
  for (std::uint32_t index = 0; index < intervals.count; ++index) {
    const Time from = intervals.length * index;
    json["intervals"].push_back(
        {{"from_s", from.seconds()},
         {"to_s", (from + intervals.length).seconds()},
         {"text", fmt::format("{} to {}", format_time(from), format_time(from + intervals.length))}});
  }
  return json;
}

Scope FabricMap::scope_named(std::string_view id) const {
  const auto [level, range] = split_once(id, '/');
  const auto* const found = std::ranges::find(Scope::level_names, level);
  if (found == Scope::level_names.end()) refuse_part(id);
  if (found == Scope::level_names.begin()) return {};
  const auto [first, last] = split_once(range, '-');
  const Scope scope{static_cast<Scope::Level>(found - Scope::level_names.begin()), number_below(~0U, first),
                    number_below(~0U, last.empty() ? first : last)};
  const std::size_t members = scope.level == Scope::Level::rack
                                  ? result_.views->cluster.topology().floor.spots().size()
                                  : fabric_.hosts().size();
  if (scope.last >= members || scopes_.hosts(scope).empty()) refuse_part(id);
  return scope;
}

FabricView FabricMap::view_named(std::string_view id) const {
  if (id.starts_with(switch_prefix)) return view_switch(fabric_, switch_named(fabric_, id));
  const Scope scope = scope_named(id);
  return scope.level == Scope::Level::fabric ? whole_ : view_scope(fabric_, scopes_, scope);
}

Json FabricMap::view_json(std::string_view id, const CableLoads& loads) const {
  const FabricView view = view_named(id);
  Json json = {{"id", id},
               {"rows", view.rows},
               {"trail", Json::array()},
               {"boxes", Json::array()},
               {"lines", Json::array()},
               {"blocks", Json::array()}};
  const auto add_step = [&](std::string_view step, const std::string& name) {
    json["trail"].push_back({{"id", step}, {"name", name}});
  };
  if (id.starts_with(switch_prefix)) {
    add_step(Scope().id(), scopes_.name({}));
    add_step(id, fabric_.name(switch_named(fabric_, id)));
  } else {
    const Scope scope = scope_named(id);
    for (const Scope& outer : scopes_.around(scopes_.hosts(scope))) {
      if (outer.level < scope.level) add_step(outer.id(), scopes_.name(outer));
    }
    add_step(id, scopes_.name(scope));
    if (scope.is_one_host()) json["host"] = scope.first;
    json["blocks"] = rack_blocks(scope);
  }
  for (const ViewBox& box : view.boxes) {
    const std::string part = box.opens        ? "view:" + box.opens->id()
                             : box.count == 1 ? fmt::format("node:{}", box.nodes[0].value)
                                              : fmt::format("box:{}:{}", id, json["boxes"].size());
    json["boxes"].push_back({{"name", box.name},
                             {"row", box.row},
                             {"count", box.count},
                             {"part", part},
                             {"load", load_json(load_of_nodes(fabric_, loads, box.nodes))}});
    if (box.opens) json["boxes"].back()["beyond_cut"] = significant(box.beyond_cut);
  }
  std::vector<CableId> cables;
  for (const ViewBundle& bundle : view.bundles) {
    const std::string part = bundle.cables.size() == 1
                                 ? link_target(loads.busier_link(bundle.cables[0])).part
                                 : fmt::format("cables:{}:{}", id, json["lines"].size());
    json["lines"].push_back(
        {bundle.lower, bundle.upper, part, load_json(load_of_cables(loads, bundle.cables))});
    cables.insert(cables.end(), bundle.cables.begin(), bundle.cables.end());
  }
  for (const Json& block : blocks_json(PartDetails(result_, loads).of_cables(cables, links_beside_view)))
    json["blocks"].push_back(block);
  json["trees"] = trees_in(view);
  return json;
}

// A NIC is seen in its host, and a switch with its ports.
std::string FabricMap::view_of(NodeId node) const {
  if (fabric_.is_switch(node)) return fmt::format("{}{}", switch_prefix, node.value);
  if (const HostId host = fabric_.nodes()[node].host; host.valid())
    return Scope{Scope::Level::host, host.value, host.value}.id();
  return fabric_.nodes()[node].kind == NodeKind::adapter ? view_of(fabric_.to(fabric_.links_from(node)[0]))
                                                         : Scope().id();
}

Json FabricMap::details(const std::string& title, const Report& report, const std::string& view,
                        std::span<const LinkId> links, NodeId node) const {
  Json json = {{"title", title}, {"blocks", blocks_json(report)}};
  if (view.empty()) return json;
  const FabricView drawn = view_named(view);
  Json& place = json["place"];
  place = {{"view", view}, {"lines", Json::array()}, {"boxes", Json::array()}};
  for (std::size_t line = 0; line < drawn.bundles.size(); ++line) {
    if (std::ranges::any_of(links, [&](LinkId link) {
          return std::ranges::count(drawn.bundles[line].cables, cable_of(link)) > 0;
        }))
      place["lines"].push_back(line);
  }
  for (std::size_t box = 0; box < drawn.boxes.size(); ++box) {
    if (std::ranges::count(drawn.boxes[box].nodes, node) > 0) place["boxes"].push_back(box);
  }
  return json;
}

Json FabricMap::link_json(LinkId link, const CableLoads& loads) const {
  const LinkId up = up_link(cable_of(link));
  const auto parallel =
      static_cast<std::size_t>(std::ranges::count(fabric_.links_from(fabric_.from(link)), fabric_.to(link),
                                                  [&](LinkId other) { return fabric_.to(other); }));
  const bool drawn_alone = std::ranges::any_of(whole_.bundles, [&](const ViewBundle& bundle) {
    return bundle.cables.size() == parallel && std::ranges::count(bundle.cables, cable_of(link)) > 0;
  });
  Json json = details(link_text(name_link(fabric_, link)), PartDetails(result_, loads).of_link(link),
                      drawn_alone ? Scope().id() : view_of(fabric_.from(up)), {&link, 1});
  // Names last when the fabric's size changes, and ids do not.
  Json target = {{"from", fabric_.name(fabric_.from(up))}, {"to", fabric_.name(fabric_.to(up))}};
  if (parallel > 1)
    target["cable"] = std::ranges::count_if(fabric_.links_from(fabric_.from(up)), [&](LinkId other) {
      return fabric_.to(other) == fabric_.to(up) && other < up;
    });
  json["fault"] = {{"link", target}};
  if (mean_loads_.utilization(link) > 0 && !fabric_.is_nvlink(link))
    json["flows"] = std::to_string(link.value);
  return json;
}

Json FabricMap::node_json(NodeId node, const CableLoads& loads) const {
  if (!fabric_.is_switch(node) && fabric_.nodes()[node].kind != NodeKind::adapter)
    refuse_part(fabric_.name(node));
  const bool drawn_alone = std::ranges::any_of(
      whole_.boxes, [&](const ViewBox& box) { return !box.opens && box.nodes == std::vector{node}; });
  Json json = details(fabric_.name(node), PartDetails(result_, loads).of_node(node),
                      drawn_alone ? Scope().id() : view_of(node), {}, node);
  if (!fabric_.is_switch(node)) return json;
  json["fault"] = {{"switch", fabric_.name(node)}};
  json["ports"] = view_of(node);
  return json;
}

Json FabricMap::answer(std::string_view question, const CableLoads& loads) const {
  const auto [word, rest] = split_once(question, ':');
  if (word == "view") return view_json(rest, loads);
  if (word == "search") return search(rest);
  if (word == "link") return link_json(LinkId{number_below(fabric_.links().size(), rest)}, loads);
  if (word == "node") return node_json(NodeId{number_below(fabric_.nodes().size(), rest)}, loads);
  if (word == "rack") {
    const FloorPlan& floor = result_.views->cluster.topology().floor;
    const RackId rack{number_below(floor.spots().size(), rest)};
    return {{"title", "Rack " + floor.name(rack)}, {"blocks", elevation_blocks(rack)}};
  }
  if (word != "box" && word != "cables") refuse_part(question);
  const auto [id, number] = split_once(rest, ':');
  const FabricView view = view_named(id);
  const PartDetails parts(result_, loads);
  if (word == "box") {
    const ViewBox& box = view.boxes[number_below(view.boxes.size(), number)];
    return details(box.name, parts.of_nodes(box.nodes));
  }
  const ViewBundle& bundle = view.bundles[number_below(view.bundles.size(), number)];
  return details(
      fmt::format("Between {} and {}", view.boxes[bundle.lower].name, view.boxes[bundle.upper].name),
      parts.of_cables(bundle.cables, links_of_line));
}

Json FabricMap::flows_on(std::string_view link, const FlowIndex& index, const CancelFlag& cancel) const {
  const LinkId id{number_below(fabric_.links().size(), link)};
  return blocks_json(PartDetails(result_, mean_loads_).of_flows(index, index.on(id, cancel)));
}

Json FabricMap::flow(std::string_view number, const FlowIndex& index, const CableLoads& loads) const {
  const PairFlowId id{number_below(index.flows().size(), number)};
  const IndexedFlow& flow = index.flows()[id];
  const std::vector<LinkId> path = index.path(id);
  const std::array hosts = {fabric_.gpus()[flow.edge.source].host,
                            fabric_.gpus()[flow.edge.destination].host};
  const bool hosts_drawn =
      std::ranges::all_of(whole_.boxes, [](const ViewBox& box) { return box.row > 0 || box.count == 1; });
  return details(flow_name(fabric_, flow), PartDetails(result_, loads).of_flow(flow, path),
                 (hosts_drawn ? Scope() : scopes_.around(hosts).back()).id(), path);
}

}  // namespace closim::inline pages
