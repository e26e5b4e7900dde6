#include "topology/import/inventory.hpp"

#include "base/format.hpp"

namespace closim::inline imports {
namespace {

std::string_view first_word(std::string_view text) { return text.substr(0, text.find(' ')); }

// As MT4129 or ConnectX7.
bool starts_with_model(std::string_view text) {
  const bool is_part_number = text.starts_with("MT") && first_word(text).size() > 2 &&
                              first_word(text).find_first_not_of("0123456789", 2) == std::string_view::npos;
  return is_part_number || text.starts_with("ConnectX") || text.starts_with("BlueField");
}

// As a node-name-map may have it: "gpu1  MT4129 ConnectX7", the same on each of the host's adapters.
bool is_host_and_model(std::string_view description) {
  return !starts_with_model(description) &&
         starts_with_model(trim(description.substr(first_word(description).size())));
}

// A host's software sets "hostname device". Until then an adapter shows its maker's description. A repeated
// description is an OS image's default host name, unless it is two ports of one adapter.
bool names_a_host(std::string_view description, bool is_repeated) {
  if (description.empty() || description.starts_with("localhost")) return false;
  return is_host_and_model(description) ||
         (!is_repeated && description.find("Mellanox Technologies") == std::string_view::npos);
}

// An adapter that came up early in the boot may lack the domain that the host's others have.
std::string_view name_of_host(std::string_view word, const std::set<std::string_view>& all_words) {
  const std::string_view bare = word.substr(0, word.find('.'));
  if (bare == word || !all_words.contains(bare)) return word;
  const auto domains = std::distance(all_words.lower_bound(std::string(bare) + '.'),
                                     all_words.lower_bound(std::string(bare) + '/'));
  return domains == 1 ? bare : word;
}

// Before a subnet manager has run, every port is in Init.
void drop_inactive_cables(Dump& dump, Warnings& warnings) {
  if (std::ranges::none_of(dump.cables, &Dump::Cable::active)) return;
  std::vector<std::string> names;
  for (const Dump::Cable& cable : dump.cables) {
    const auto& [a, b] = cable.end;
    if (!cable.active)
      names.push_back(fmt::format("{} port {} to {}", quote(dump.nodes[a.node].description), a.number,
                                  quote(dump.nodes[b.node].description)));
  }
  if (names.empty()) return;
  std::erase_if(dump.cables, [](const Dump::Cable& cable) { return !cable.active; });
  warnings.add("inactive-cables",
               fmt::format("{} as down, since a port that is not Active passes no data: {}.",
                           format_count(names.size(), "cable counts", "cables count"), first_few(names)));
}

// No job's traffic leaves the subnet. Each chip of an XDR switch has a router, whose name ends in /RT.
void drop_routers(Dump& dump, Warnings& warnings) {
  std::set<std::string> outside_switches;
  const auto is_router = [&](const Dump::Port& port) {
    const Dump::Node& node = dump.nodes[port.node];
    if (!node.is_switch && node.description.ends_with("/RT")) return true;
    if (node.is_router) outside_switches.insert(quote(node.description));
    return node.is_router;
  };
  std::erase_if(dump.cables,
                [&](const Dump::Cable& cable) { return std::ranges::any_of(cable.end, is_router); });
  if (!outside_switches.empty())
    warnings.add("routers", fmt::format("Left out: {} to other subnets, {}.",
                                        format_count(outside_switches.size(), "router"),
                                        first_few({outside_switches.begin(), outside_switches.end()})));
}

// Each with the lowest of its cabled ports.
std::vector<std::pair<DumpNodeId, std::uint16_t>> cabled_adapters(const Dump& dump) {
  std::map<DumpNodeId, std::uint16_t> found;
  for (const Dump::Cable& cable : dump.cables) {
    for (const Dump::Port& port : cable.end) {
      if (dump.nodes[port.node].is_switch) continue;
      std::uint16_t& lowest = found.try_emplace(port.node, port.number).first->second;
      lowest = std::min(lowest, port.number);
    }
  }
  std::vector<std::pair<DumpNodeId, std::uint16_t>> adapters(found.begin(), found.end());
  std::ranges::sort(adapters, {}, [&](const auto& adapter) { return dump.nodes[adapter.first].guid; });
  std::ranges::stable_sort(adapters, natural_less, [&](const auto& adapter) {
    return std::string_view(dump.nodes[adapter.first].description);
  });
  return adapters;
}

void group_into_hosts(Inventory& inventory) {
  const auto adapters = cabled_adapters(inventory.dump);
  std::map<std::pair<std::string_view, std::uint16_t>, std::uint32_t> uses;
  std::set<std::string_view> words;
  for (const auto& [id, port] : adapters) {
    ++uses[{inventory.dump.nodes[id].description, port}];
    words.insert(first_word(inventory.dump.nodes[id].description));
  }
  std::map<std::string, std::size_t> host_named;
  for (const auto& [id, port] : adapters) {
    const Dump::Node& node = inventory.dump.nodes[id];
    if (is_aggregation_node(node.description)) {
      inventory.aggregation_nodes.push_back(id);
      continue;
    }
    const bool named = names_a_host(node.description, uses[{node.description, port}] > 1);
    const std::string word(name_of_host(first_word(node.description), words));
    const std::string name = named ? word
                                   : fmt::format("{}-{:x}", word.empty() ? "node" : word,
                                                 node.system != 0 ? node.system : node.guid);
    const auto [entry, is_new] = host_named.try_emplace(name, inventory.hosts.size());
    if (is_new) inventory.hosts.push_back({.name = name, .named = named});
    inventory.hosts[entry->second].adapters.push_back(id);
  }
}

}  // namespace

bool is_aggregation_node(std::string_view description) {
  return description.find("Aggregation Node") != std::string_view::npos;
}

Inventory take_inventory(Dump dump) {
  Inventory inventory;
  drop_routers(dump, inventory.warnings);
  drop_inactive_cables(dump, inventory.warnings);
  inventory.chassis_planes = merge_chassis(dump);
  inventory.back_to_back_cables = std::erase_if(dump.cables, [&](const Dump::Cable& cable) {
    return !dump.nodes[cable.end[0].node].is_switch && !dump.nodes[cable.end[1].node].is_switch;
  });
  inventory.dump = std::move(dump);
  group_into_hosts(inventory);
  if (inventory.hosts.empty()) {
    throw InputError({inventory.dump.source, 1, 1},
                     "no host is cabled to a switch; capture the fabric again, whole");
  }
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

std::vector<std::string> Inventory::host_names() const {
  std::vector<std::string> names(hosts.size());
  std::ranges::transform(hosts, names.begin(), &Host::name);
  return names;
}

}  // namespace closim::inline imports
