// Checks a user's graph, and lists it as if it had been discovered in a real fabric.
#include "topology/import/inventory.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <charconv>

#include "base/format.hpp"
#include "topology/fabric/switch_spec.hpp"

namespace closim::inline imports {
namespace {

using DeviceKind = GraphFile::Kind;

// Routing keeps a byte for each two of them.
constexpr std::uint32_t most_graph_switches = 32'768;
constexpr std::uint32_t most_host_cables = 1024;

// One end of a cable, at its device.
struct Plug {
  std::uint32_t cable;
  std::uint32_t side;
  std::string_view port;
  std::optional<std::uint32_t> number;
};

IdVector<DeviceId, std::vector<Plug>> list_plugs(const GraphFile& graph) {
  IdVector<DeviceId, std::vector<Plug>> plugs(graph.devices.size());
  for (std::uint32_t index = 0; index < graph.cables.size(); ++index) {
    const GraphFile::Cable& cable = graph.cables[index];
    for (const std::uint32_t side : {0U, 1U}) {
      const GraphFile::End& end = cable.end.at(side);
      Plug plug{index, side, end.port, end.number};
      std::uint32_t number = 0;
      const auto [rest, error] = std::from_chars(plug.port.begin(), plug.port.end(), number);
      // Some tools write 3 as 3.0.
      const std::string_view after(rest, plug.port.end());
      if (!plug.number && error == std::errc() && (after.empty() || after == ".0")) plug.number = number;
      plugs[end.device].push_back(plug);
    }
  }
  return plugs;
}

// The same name, or a cage and one of its parts, as swp1 and swp1s0.
bool overlap(std::string_view port, std::string_view later) {
  return !port.empty() && later.starts_with(port) &&
         (later.size() == port.size() || (port.starts_with("swp") && later[port.size()] == 's'));
}

// Whether an export can use the name as it is.
bool is_interface_name(std::string_view name) {
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         std::ranges::all_of(name, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '/' || c == '-' || c == '.' || c == '_' || c == ':';
         });
}

class GraphImporter {
 public:
  GraphImporter(const GraphFile& graph, const HostSpec& host)
      : graph_(graph), host_(host), plugs_(list_plugs(graph)) {}

  Inventory list(const Location& host_at) && {
    refuse_odd_cables();
    refuse_disconnected();
    Dump& dump = inventory_.dump;
    dump.source = graph_.source;
    dump.from_graph = true;
    for (const GraphFile::Cable& cable : graph_.cables)
      dump.cables.push_back({.speed = cable.speed, .length_m = cable.length_m});
    for (const DeviceId id : graph_.devices.ids()) {
      CLOSIM_ASSERT(graph_.devices[id].kind != DeviceKind::unstated);
      order_ports(id);
      if (is_switch(id)) {
        add_switch(id);
      } else {
        add_adapters(id);
      }
    }
    inventory_.usual_speed = host_.nic_speed;
    warn(host_at);
    return std::move(inventory_);
  }

 private:
  [[nodiscard]] bool is_switch(DeviceId id) const {
    return graph_.devices[id].kind == DeviceKind::network_switch;
  }
  [[nodiscard]] bool is_host(DeviceId id) const { return graph_.devices[id].kind == DeviceKind::host; }
  [[nodiscard]] std::string name(DeviceId id) const { return quote(graph_.devices[id].name); }
  [[nodiscard]] DeviceId far_end(const Plug& plug) const {
    return graph_.cables[plug.cable].end.at(1 - plug.side).device;
  }

  void refuse_odd_cables() const {
    for (const GraphFile::Cable& cable : graph_.cables) {
      const auto& [a, b] = cable.end;
      if (a.device == b.device)
        graph_.fail(cable.line, fmt::format("this cable leads from {} to itself; remove it", name(a.device)));
      if (!is_switch(a.device) && !is_switch(b.device))
        graph_.fail(cable.line,
                    fmt::format("this cable joins the hosts {} and {}, and hosts do not forward; cable "
                                "each to a switch",
                                name(a.device), name(b.device)));
    }
    std::uint32_t switches = 0;
    for (const DeviceId id : graph_.devices.ids()) {
      const std::uint32_t most = is_switch(id) ? most_links_per_switch : most_host_cables;
      if (plugs_[id].empty() || plugs_[id].size() > most)
        graph_.fail(graph_.devices[id].line,
                    fmt::format("{} has {}; give it 1 to {}", name(id),
                                format_count(plugs_[id].size(), "cable"), format_count(most)));
      if (is_switch(id)) ++switches;
      if (switches > most_graph_switches)
        graph_.fail(graph_.devices[id].line,
                    fmt::format("closim reads graphs of at most {} switches; draw fewer",
                                format_count(most_graph_switches)));
    }
  }

  // Switches that cables join are a plane, and every host needs a port in every plane.
  void refuse_disconnected() const {
    boost::disjoint_sets_with_storage<> sets(graph_.devices.size());
    for (const GraphFile::Cable& cable : graph_.cables) {
      const auto& [a, b] = cable.end;
      if (is_switch(a.device) && is_switch(b.device)) sets.union_set(a.device.value, b.device.value);
    }
    const auto plane_of = [&](DeviceId id) { return DeviceId{sets.find_set(id.value)}; };
    std::map<DeviceId, std::set<DeviceId>> hosts_in;  // by a switch of each plane
    for (const DeviceId id : graph_.devices.ids()) {
      if (is_switch(id)) hosts_in[plane_of(id)];
      for (const Plug& plug : plugs_[id]) {
        if (is_host(id)) hosts_in[plane_of(far_end(plug))].insert(id);
      }
    }
    CLOSIM_ASSERT(!hosts_in.empty());
    // The smallest part is the likeliest to be the mistake.
    const auto& [at, hosts] =
        *std::ranges::min_element(hosts_in, {}, [](const auto& entry) { return entry.second.size(); });
    for (const DeviceId id : graph_.devices.ids()) {
      if (!is_host(id) || hosts.contains(id)) continue;
      graph_.fail(
          graph_.devices[at].line,
          fmt::format("the graph is disconnected: no path leads from switch {}{} to host {}; add a cable, "
                      "or correct a name",
                      name(at), hosts.empty() ? "" : ", which has " + name(*hosts.begin()) + ',', name(id)));
    }
  }

  // By their numbers, or else by their names, and those with no name last. All have numbers afterward.
  void order_ports(DeviceId id) {
    std::vector<Plug>& plugs = plugs_[id];
    CLOSIM_ASSERT(!plugs.empty());
    std::ranges::stable_sort(plugs, [](const Plug& a, const Plug& b) {
      return a.port.empty() || b.port.empty() ? !a.port.empty() : natural_less(a.port, b.port);
    });
    refuse_repeat(id, [](const Plug& a, const Plug& b) { return overlap(a.port, b.port); });
    const auto has_number = [](const Plug& plug) {
      return plug.number.value_or(~0U) < most_links_per_switch;
    };
    if (!std::ranges::all_of(plugs, has_number)) {
      for (std::uint32_t place = 0; place < plugs.size(); ++place) plugs[place].number = place + 1;
      return;
    }
    std::ranges::stable_sort(plugs, {}, &Plug::number);
    refuse_repeat(id, [](const Plug& a, const Plug& b) { return a.number == b.number; });
    if (plugs.front().number > 0U) return;
    for (Plug& plug : plugs) plug.number = plug.number.value_or(0) + 1;
  }

  template <class Same>
  void refuse_repeat(DeviceId id, const Same& same) const {
    const auto first = std::ranges::adjacent_find(plugs_[id], same);
    if (first == plugs_[id].end()) return;
    const Plug& second = *std::next(first);
    graph_.fail(
        graph_.cables[second.cable].line,
        fmt::format("port {} of {} is used twice, here and on line {}; give one cable another port",
                    quote(overlap(first->port, second.port) ? std::string(first->port)
                                                            : std::to_string(second.number.value_or(0))),
                    name(id), graph_.cables[first->cable].line));
  }

  // A node's ports come in rising order.
  void plug_in(const Plug& plug, DumpNodeId node, std::uint32_t number, std::string_view port_name = {}) {
    CLOSIM_ASSERT(number > inventory_.dump.nodes[node].ports);
    const auto port = static_cast<std::uint16_t>(number);
    inventory_.dump.nodes[node].ports = port;
    inventory_.dump.cables[plug.cable].end.at(plug.side) = {
        .node = node, .number = port, .name = std::string(port_name)};
  }

  void add_switch(DeviceId id) {
    const DumpNodeId node =
        inventory_.dump.nodes.add({.is_switch = true, .description = graph_.devices[id].name});
    const bool keeps_names = std::ranges::all_of(plugs_[id], is_interface_name, &Plug::port);
    for (const Plug& plug : plugs_[id])
      plug_in(plug, node, plug.number.value_or(0), keeps_names ? plug.port : "");
  }

  void add_adapters(DeviceId id) {
    const std::string& own = graph_.devices[id].name;
    std::vector<Inventory::Host>& hosts = is_host(id) ? inventory_.hosts : inventory_.other_hosts;
    hosts.push_back({.name = own, .storage = graph_.devices[id].kind == DeviceKind::storage});
    std::vector<DumpNodeId>& adapters = hosts.back().adapters;
    const std::uint32_t each = is_host(id) ? host_.ports_per_nic : most_host_cables;
    for (std::uint32_t place = 0; place < plugs_[id].size(); ++place) {
      if (place % each == 0)
        adapters.push_back(inventory_.dump.nodes.add(
            {.description = is_host(id) ? fmt::format("{}/nic{}", own, place / each) : own}));
      plug_in(plugs_[id][place], adapters.back(), place % each + 1);
    }
  }

  void warn(const Location& host_at) {
    Warnings& warnings = inventory_.warnings;
    warnings.add(graph_.warnings);
    std::vector<DeviceId> odd_hosts;
    std::vector<DeviceId> dead_ends;
    for (const DeviceId id : graph_.devices.ids()) {
      if (is_host(id) && plugs_[id].size() != host_.ports()) odd_hosts.push_back(id);
      if (is_switch(id) && plugs_[id].size() == 1) dead_ends.push_back(id);
    }
    if (!odd_hosts.empty())
      warnings.add(
          "graph-host-ports",
          fmt::format(
              "fabric.host has {}, but {} another number of cables: {} has {}. The file's cables are used.",
              format_count(host_.ports(), "port"), format_count(odd_hosts.size(), "host has", "hosts have"),
              name(odd_hosts[0]), plugs_[odd_hosts[0]].size()),
          host_at);
    if (!dead_ends.empty())
      warnings.add("graph-dead-end",
                   fmt::format("Switch {} has only one cable, so it carries nothing. Is its name misspelled?",
                               name(dead_ends[0])),
                   {graph_.source, graph_.devices[dead_ends[0]].line, 1});
  }

  const GraphFile& graph_;
  const HostSpec& host_;
  IdVector<DeviceId, std::vector<Plug>> plugs_;
  Inventory inventory_;
};

}  // namespace

std::string usual_host(const GraphFile& graph) {
  std::map<BitRate, std::uint32_t> speeds = {{assumed_speed, 0}};
  for (const GraphFile::Cable& cable : graph.cables) {
    const auto is_host = [&](const GraphFile::End& end) {
      return graph.devices[end.device].kind == DeviceKind::host;
    };
    if (cable.speed && std::ranges::any_of(cable.end, is_host)) ++speeds[*cable.speed];
  }
  // Hosts count by their NICs and the ports of each. Ports named like nic0/1 and nic0/2 are one NIC's.
  const IdVector<DeviceId, std::vector<Plug>> plugs = list_plugs(graph);
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> hosts_with;
  for (const DeviceId id : graph.devices.ids()) {
    if (graph.devices[id].kind != DeviceKind::host) continue;
    std::set<std::string_view> named;
    for (const Plug& plug : plugs[id]) {
      if (plug.port.starts_with("nic")) named.insert(plug.port.substr(0, plug.port.find('/')));
    }
    const std::uint32_t cables = std::clamp(size32(plugs[id]), 1U, most_host_cables);
    const std::uint32_t nics = !named.empty() && cables % named.size() == 0 ? size32(named) : cables;
    ++hosts_with[{nics, cables / nics}];
  }
  const auto [nics, ports] = most_common(hosts_with);
  return host_with_gpu_on_each(nics, most_common(speeds), ports);
}

Inventory graph_inventory(const GraphFile& graph, const HostSpec& host, const Location& host_at) {
  return GraphImporter(graph, host).list(host_at);
}

}  // namespace closim::inline imports
