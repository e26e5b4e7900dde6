#include "topology/import/inventory.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"

namespace closim {
namespace {

constexpr std::size_t most_adapters_in_a_host = 1024;

// A host's software sets "hostname device". Until then an adapter shows its maker's description.
bool names_a_host(std::string_view description) {
  return !description.empty() && description.find("Mellanox Technologies") == std::string_view::npos &&
         !description.starts_with("localhost");
}

std::vector<DumpNodeId> cabled_adapters(const Dump& dump) {
  std::set<DumpNodeId> found;
  for (const Dump::Cable& cable : dump.cables) {
    for (const Dump::Port& port : cable.end) {
      if (!dump.nodes[port.node].is_switch) found.insert(port.node);
    }
  }
  std::vector<DumpNodeId> adapters(found.begin(), found.end());
  std::ranges::sort(adapters, {}, [&](DumpNodeId id) { return dump.nodes[id].guid; });
  std::ranges::stable_sort(adapters, natural_less,
                           [&](DumpNodeId id) { return std::string_view(dump.nodes[id].description); });
  return adapters;
}

void group_into_hosts(Inventory& inventory) {
  const std::vector<DumpNodeId> adapters = cabled_adapters(inventory.dump);
  std::map<std::string_view, std::uint32_t> uses;
  for (const DumpNodeId id : adapters) ++uses[inventory.dump.nodes[id].description];
  std::map<std::string, std::size_t> host_named;
  for (const DumpNodeId id : adapters) {
    const Dump::Node& node = inventory.dump.nodes[id];
    if (is_aggregation_node(node.description)) {
      inventory.aggregation_nodes.push_back(id);
      continue;
    }
    // A repeated description is an OS image's default host name, unless it is two ports of one adapter.
    const bool named =
        names_a_host(node.description) && uses[node.description] <= std::max<std::uint32_t>(node.ports, 1);
    if (!named) inventory.unnamed.push_back(id);
    const std::string name = named ? node.description.substr(0, node.description.find(' '))
                                   : fmt::format(" card {:x}", node.system != 0 ? node.system : node.guid);
    const auto [entry, is_new] = host_named.try_emplace(name, inventory.hosts.size());
    if (is_new) inventory.hosts.emplace_back();
    inventory.hosts[entry->second].push_back(id);
  }
}

}  // namespace

bool is_aggregation_node(std::string_view description) {
  return description.find("Aggregation Node") != std::string_view::npos;
}

Inventory take_inventory(Dump dump) {
  Inventory inventory;
  inventory.stray_cables =
      static_cast<std::uint32_t>(std::erase_if(dump.cables, [&](const Dump::Cable& cable) {
        return !dump.nodes[cable.end[0].node].is_switch && !dump.nodes[cable.end[1].node].is_switch;
      }));
  inventory.dump = std::move(dump);
  group_into_hosts(inventory);
  if (inventory.hosts.empty()) {
    throw InputError({inventory.dump.source, 1, 1},
                     "no host is cabled to a switch; give the whole output of ibnetdiscover");
  }
  std::map<std::uint32_t, std::size_t> adapters_by_size;
  for (const Inventory::Host& host : inventory.hosts) {
    adapters_by_size[static_cast<std::uint32_t>(std::min(host.size(), most_adapters_in_a_host))] +=
        host.size();
  }
  inventory.usual_adapters = most_common(adapters_by_size);
  std::map<BitRate, std::size_t> speeds = {{assumed_speed, 0}};
  for (const Dump::Cable& cable : inventory.dump.cables) {
    if (cable.speed) ++speeds[*cable.speed];
  }
  inventory.usual_speed = most_common(speeds);
  return inventory;
}

std::string host_with_gpu_on_each(std::uint32_t adapters, BitRate speed, std::uint32_t ports_each) {
  return fmt::format("{{gpus: {0}, nics: {0}, nic_speed: {1}G, ports_per_nic: {2}}}", adapters, speed.gbps(),
                     ports_each);
}

void keep_hosts_with(Inventory& inventory, std::uint32_t least_adapters) {
  const auto first_small =
      std::stable_partition(inventory.hosts.begin(), inventory.hosts.end(),
                            [&](const Inventory::Host& host) { return host.size() >= least_adapters; });
  inventory.small_hosts.assign(first_small, inventory.hosts.end());
  inventory.hosts.erase(first_small, inventory.hosts.end());
}

}  // namespace closim
