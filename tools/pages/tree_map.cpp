// Congestion trees on the map. A tree's *steps* are the moments at which it is drawn, each larger than the
// last.
#include "base/format.hpp"
#include "tools/pages/fabric_map.hpp"
#include "tools/report/result_report.hpp"

namespace closim::inline pages {
namespace {

constexpr std::size_t most_steps = 40;

std::span<const CongestionTree> trees_of(const Result& result) {
  const std::optional<Congestion>& congestion = packet_side(result).congestion;
  return congestion ? std::span(congestion->trees) : std::span<const CongestionTree>();
}

// Step 0 is the root alone, and step N has all that has happened by the Nth of these times.
std::vector<Time> steps_of(const CongestionTree& tree) {
  std::set<Time> changes;
  for (const auto& [link, since] : tree.link_since) changes.insert(since);
  for (const auto& [host, since] : tree.victim_since) changes.insert(since);
  const std::vector<Time> all(changes.begin(), changes.end());
  const std::size_t count = std::min(all.size(), most_steps);
  std::vector<Time> steps;
  steps.reserve(count);
  for (std::size_t step = 1; step <= count; ++step) steps.push_back(all[step * all.size() / count - 1]);
  return steps;
}

template <class Key>
Time since_of(const std::map<Key, Time>& times, Key key) {
  const auto found = times.find(key);
  return found == times.end() ? Time::never() : found->second;
}

template <class Key>
std::uint64_t count_by(const std::map<Key, Time>& times, Time at) {
  return static_cast<std::uint64_t>(
      std::ranges::count_if(times, [&](const auto& entry) { return entry.second <= at; }));
}

}  // namespace

Json FabricMap::trees() const {
  Json json = Json::array();
  for (const CongestionTree& tree : trees_of(result_)) {
    Json steps = Json::array({"Its queue fills, and no link has stopped yet."});
    for (const Time at : steps_of(tree)) {
      const std::uint64_t hosts = count_by(tree.victim_since, at);
      steps.push_back(fmt::format(
          "By {} it has stopped {}{}.", format_time(at - result_.views->start),
          format_count(count_by(tree.link_since, at), "link"),
          hosts > 0
              ? fmt::format(", and held back flows that never cross it, from {}", format_count(hosts, "host"))
              : ""));
    }
    json.push_back({{"part", link_target(tree.root).part}, {"steps", steps}});
  }
  return json;
}

Json FabricMap::trees_in(const FabricView& view) const {
  Json json = Json::array();
  for (const CongestionTree& tree : trees_of(result_)) {
    const std::vector<Time> steps = steps_of(tree);
    Json marks = {{"lines", Json::object()}, {"boxes", Json::object()}};
    const auto mark = [&](const std::string& kind, std::size_t index, Time since) {
      if (since != Time::never())
        marks[kind][std::to_string(index)] = std::ranges::lower_bound(steps, since) - steps.begin() + 1;
    };
    for (std::size_t line = 0; line < view.bundles.size(); ++line) {
      const std::vector<CableId>& cables = view.bundles[line].cables;
      Time since = Time::never();
      for (const CableId cable : cables)
        since = std::min(
            {since, since_of(tree.link_since, up_link(cable)), since_of(tree.link_since, down_link(cable))});
      mark("lines", line, since);
      if (std::ranges::count(cables, cable_of(tree.root)) > 0) marks["root"] = line;
    }
    for (std::size_t box = 0; box < view.boxes.size(); ++box) {
      Time since = Time::never();
      for (const NodeId node : view.boxes[box].nodes) {
        if (const HostId host = fabric_.nodes()[node].host; host.valid())
          since = std::min(since, since_of(tree.victim_since, host));
      }
      mark("boxes", box, since);
    }
    json.push_back(marks);
  }
  return json;
}

}  // namespace closim::inline pages
