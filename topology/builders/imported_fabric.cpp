// Builds a fabric from an ibnetdiscover dump, or a graph, whose adapters have been grouped into hosts.

#include "topology/builders/topology.hpp"
#include "topology/fabric/site_hosts.hpp"

namespace closim::inline builders {
namespace {

class ImportBuilder {
 public:
  explicit ImportBuilder(const FabricSpec& spec)
      : spec_(spec),
        inventory_(*spec.inventory),
        dump_(inventory_.dump),
        node_of_(dump_.nodes.size()),
        cables_of_(dump_.nodes.size()) {
    for (const Dump::Node& node : dump_.nodes) ++uses_[safe_name(node.description)];
    for (Dump::Cable cable : dump_.cables) {
      if (dump_.nodes[cable.end[0].node].is_switch) std::swap(cable.end[0], cable.end[1]);
      cables_of_[cable.end[0].node].push_back(cable);
    }
  }

  FabricParts build() && {
    parts_.from_graph = dump_.from_graph;
    std::vector<std::string> host_names;
    host_names.reserve(inventory_.hosts.size());
    for (const Inventory::Host& host : inventory_.hosts) host_names.push_back(claim_name(host.name));
    add_switches();
    for (std::size_t i = 0; i < host_names.size(); ++i) add_host_with(inventory_.hosts[i], host_names[i]);
    if (std::ranges::all_of(inventory_.hosts,
                            [](const Inventory::Host& host) { return host.dead_adapters.empty(); }))
      parts_.port_places.clear();
    for (const Inventory::Host& host : inventory_.other_hosts) {
      for (const DumpNodeId adapter : host.adapters) {
        add_adapter(adapter, {}, 0);
        parts_.nodes.back().storage = host.storage;
      }
    }
    for (const DumpNodeId adapter : inventory_.aggregation_nodes) add_adapter(adapter, {}, 0);
    add_nvlink(parts_, spec_.hosts_by_site().front(), HostId{0});
    add_switch_cables();
    count_rails();
    return std::move(parts_);
  }

 private:
  static std::string safe_name(std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
    return name;
  }

  // A host and a switch may have one name in a dump.
  std::string claim_name(const std::string& wanted) {
    std::string name = safe_name(wanted);
    while (!device_names_.insert(name).second) name += fmt::format("-{}", device_names_.size());
    return name;
  }

  // A name must be safe to print and tell its node from all others.
  void add_node(DumpNodeId id, const Node& node) {
    const Dump::Node& listed = dump_.nodes[id];
    const std::string description = safe_name(listed.description);
    const Guid guid = dump_.from_graph ? generated_guid(NodeId{size32(parts_.nodes)}) : listed.guid;
    const std::string name = uses_[description] > 1 || description.empty()
                                 ? fmt::format("{} 0x{:016x}", description, guid)
                                 : description;
    node_of_[id] = parts_.nodes.add(node);
    parts_.identities.nodes.add({guid, description, name, listed.ports, listed.lid});
    if (!node.host.valid()) parts_.identities.nodes.back().device = claim_name(name);
  }

  void add_switches() {
    const IdVector<DumpNodeId, SwitchPlace> places = lay_out_switches(dump_);
    std::vector<DumpNodeId> order;
    for (const DumpNodeId id : dump_.nodes.ids()) {
      if (dump_.nodes[id].is_switch) order.push_back(id);
    }
    std::ranges::sort(order, {}, [&](DumpNodeId id) { return dump_.nodes[id].guid; });
    std::ranges::stable_sort(order, natural_less,
                             [&](DumpNodeId id) { return std::string_view(dump_.nodes[id].description); });
    std::ranges::stable_sort(order, {},
                             [&](DumpNodeId id) { return std::pair(places[id].tier, places[id].plane); });
    std::map<std::pair<std::uint8_t, std::uint16_t>, std::uint32_t> count;
    std::map<std::uint32_t, NodeId> first_of_block;
    for (const DumpNodeId id : order) {
      const SwitchPlace& place = places[id];
      add_node(id, {.tier = place.tier,
                    .plane = place.plane,
                    .index = count[{place.tier, place.plane}],
                    .block = first_of_block.try_emplace(place.block, size32(parts_.nodes)).first->second});
      ++count[{place.tier, place.plane}];
      parts_.tiers = std::max(parts_.tiers, place.tier + 1U);
      parts_.planes = std::max(parts_.planes, place.plane + 1U);
    }
  }

  void connect(const Dump::Cable& cable, int tier) {
    const BitRate speed = cable.speed.value_or(inventory_.usual_speed);
    const auto [entry, is_new] = type_of_.try_emplace({tier, speed}, size32(parts_.cable_types));
    const Time into_switch = spec_.hardware.latency;
    if (is_new) parts_.cable_types.push_back({tier, speed, {into_switch, tier == 0 ? Time{} : into_switch}});
    parts_.cables.add({{node_of_[cable.end[0].node], node_of_[cable.end[1].node]},
                       {cable.end[0].number, cable.end[1].number},
                       entry->second});
    for (const std::uint32_t side : {0U, 1U}) {
      if (const std::string& name = cable.end.at(side).name; !name.empty())
        parts_.identities.port_names[up_link(CableId{size32(parts_.cables) - 1}) + side] = name;
    }
    if (cable.length_m == 0) return;
    parts_.lengths_m.resize(parts_.cables.size());
    parts_.lengths_m.back() = cable.length_m;
  }

  void add_adapter(DumpNodeId id, HostId host, std::uint32_t index) {
    add_node(id, {.kind = NodeKind::adapter, .index = index, .host = host});
    std::ranges::sort(cables_of_[id], {}, [](const Dump::Cable& cable) { return cable.end[0].number; });
    for (const Dump::Cable& cable : cables_of_[id]) {
      connect(cable, 0);
      if (!dump_.from_graph) parts_.identities.ports.add({cable.end[0].guid, cable.end[0].lid});
    }
  }

  // A dead adapter is taken to have had as many ports as the host's first.
  void add_host_with(const Inventory::Host& host, const std::string& name) {
    std::vector<EndpointId> nic_starts = {EndpointId{size32(parts_.cables)}};
    std::uint32_t place = 0;
    std::uint32_t live = 0;
    for (std::uint32_t nic = 0; nic < host.adapters.size() + host.dead_adapters.size(); ++nic) {
      if (std::ranges::binary_search(host.dead_adapters, nic)) {
        place += size32(cables_of_[host.adapters.front()]);
      } else {
        add_adapter(host.adapters[live], HostId{size32(parts_.hosts)}, live);
        parts_.identities.nodes.back().device = name;
        ++live;
      }
      for (; parts_.port_places.size() < parts_.cables.size(); ++place) parts_.port_places.add(place);
      nic_starts.emplace_back(size32(parts_.cables));
    }
    add_host(parts_, spec_.host, nic_starts);
  }

  // Switches are numbered from the leaves up, so the end with the lower number is the lower one.
  void add_switch_cables() {
    const auto place = [&](const Dump::Port& port) { return std::pair(node_of_[port.node], port.number); };
    std::vector<Dump::Cable> cables;
    for (Dump::Cable cable : dump_.cables) {
      if (!dump_.nodes[cable.end[0].node].is_switch || !dump_.nodes[cable.end[1].node].is_switch) continue;
      if (place(cable.end[1]) < place(cable.end[0])) std::swap(cable.end[0], cable.end[1]);
      cables.push_back(cable);
    }
    std::ranges::sort(cables, {}, [&](const Dump::Cable& cable) { return place(cable.end[0]); });
    for (const Dump::Cable& cable : cables)
      connect(cable, std::max<int>(parts_.nodes[node_of_[cable.end[1].node]].tier, 1));
  }

  void count_rails() {
    std::map<std::uint32_t, std::uint32_t> hosts_by_rails;
    for (const Host& host : parts_.hosts) {
      const auto leaf = [&](EndpointId port) { return parts_.cables[cable_of(port)].end[1]; };
      std::set<NodeId> leaves;
      for (const EndpointId port : host.endpoints) {
        if (parts_.nodes[leaf(port)].plane == parts_.nodes[leaf(host.endpoints.first)].plane)
          leaves.insert(leaf(port));
      }
      ++hosts_by_rails[size32(leaves)];
    }
    parts_.rails = most_common(hosts_by_rails);
  }

  const FabricSpec& spec_;
  const Inventory& inventory_;
  const Dump& dump_;
  FabricParts parts_;
  IdVector<DumpNodeId, NodeId> node_of_;
  IdVector<DumpNodeId, std::vector<Dump::Cable>> cables_of_;  // an adapter's, with its own end first
  std::map<std::string, std::uint32_t> uses_;                 // of each description
  std::set<std::string> device_names_;
  std::map<std::pair<int, BitRate>, std::uint32_t> type_of_;
};

}  // namespace

FabricParts build_imported(const FabricSpec& spec) { return ImportBuilder(spec).build(); }

}  // namespace closim::inline builders
