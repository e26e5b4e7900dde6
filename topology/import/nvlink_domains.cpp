// Decides which hosts of a fabric's file share an NVLink domain, as the 18 trays of an NVL72 rack do.
#include "topology/import/inventory.hpp"

#include "base/format.hpp"
#include "topology/import/host_selection.hpp"

namespace closim::inline imports {
namespace {

// For each host, the first host of its domain.
using FirstHosts = std::vector<std::uint32_t>;

constexpr std::string_view ways_to_give_domains =
    "set 'nvlink_domains' to a list with a hostlist for each rack, to {file: topology.conf} with Slurm's "
    "blocks, or to consecutive for hosts that fill racks in the order of their names";

// Trays are mostly named for their rack and then their slot, as rack7-c01.
FirstHosts domains_from_names(Section& fabric, std::uint32_t per_domain, Inventory& inventory) {
  constexpr std::string_view digits = "0123456789";
  std::map<std::string, std::vector<std::uint32_t>> racks;
  FirstHosts first;
  for (const Inventory::Host& host : inventory.hosts) {
    std::string name = short_host_name(host.name);
    const std::size_t end = name.find_last_of(digits) + 1;
    const std::size_t start = end == 0 ? 0 : name.find_last_not_of(digits, end - 1) + 1;
    name.replace(start, end - start, "#");
    std::vector<std::uint32_t>& rack = racks[name];
    rack.push_back(size32(first));
    first.push_back(rack.front());
    if (!host.named || rack.size() > per_domain ||
        (racks.size() > 1 && racks.size() == inventory.hosts.size()))
      fabric.fail("host", fmt::format("names like {} do not tell which hosts share a rack; {}",
                                      quote(host.name), ways_to_give_domains));
  }
  const std::vector<std::uint32_t>& example = racks.begin()->second;
  inventory.warnings.add(
      "domains-from-names",
      fmt::format(
          "Hosts whose names differ only in the last number, as {} to {}, are taken to share an NVLink "
          "domain, which makes {}. If they do not, set fabric.nvlink_domains.",
          quote(inventory.hosts[example.front()].name), quote(inventory.hosts[example.back()].name),
          format_count(racks.size(), "rack")));
  return first;
}

FirstHosts read_domains(Section& fabric, std::uint32_t per_domain, Inventory& inventory) {
  constexpr std::uint32_t none = ~0U;
  const std::vector<std::string> names = inventory.host_names();
  const HostSelection selection = select_hosts(fabric, "nvlink_domains", names, "GPU host",
                                               inventory.warnings, HostGroups::nvlink_domains);
  inventory.files.push_back(selection.file);
  FirstHosts first(names.size(), none);
  for (const auto& [hosts, where, gpus] : selection.groups) {
    if (hosts.size() > per_domain)
      throw InputError(where,
                       fmt::format("this puts {} in one NVLink domain, and a rack has {}; give each rack "
                                   "its own item of a list, or raise fabric.host.per_rack",
                                   format_count(hosts.size(), "host"), per_domain));
    for (const std::uint32_t host : hosts) {
      if (first[host] != none)
        throw InputError(where, fmt::format("{} is already in another NVLink domain; name it in only one",
                                            quote(names[host])));
      first[host] = hosts.front();
    }
  }
  std::vector<std::string> alone;
  for (std::uint32_t host = 0; host < first.size(); ++host) {
    if (first[host] != none) continue;
    first[host] = host;
    alone.push_back(quote(names[host]));
  }
  if (!alone.empty())
    inventory.warnings.add(
        "hosts-in-no-domain",
        fmt::format("'nvlink_domains' leaves out {}, so NVLink joins only each one's own GPUs: {}.",
                    format_count(alone.size(), "host"), first_few(alone)),
        fabric.where("nvlink_domains"));
  return first;
}

FirstHosts choose_domains(Section& fabric, std::uint32_t per_domain, Inventory& inventory) {
  const bool stated = fabric.has("nvlink_domains");
  if (stated && per_domain == 1)
    fabric.fail("nvlink_domains",
                "NVLink joins only the GPUs of one such host; set 'host' to a tray of a rack, such as "
                "gb200-nvl72, or remove 'nvlink_domains'");
  if (stated && lowercase(fabric.raw("nvlink_domains").text) != "consecutive")
    return read_domains(fabric, per_domain, inventory);
  if (!stated && per_domain != 1 && !inventory.dump.from_graph)
    return domains_from_names(fabric, per_domain, inventory);
  FirstHosts first(inventory.hosts.size());
  for (std::uint32_t host = 0; host < first.size(); ++host) first[host] = host - host % per_domain;
  return first;
}

}  // namespace

ListedHosts group_by_domain(Section& fabric, const HostSpec& host, Inventory& inventory) {
  const FirstHosts first = choose_domains(fabric, host.per_domain, inventory);
  std::vector<std::uint32_t> order(first.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t index) { return first[index]; });
  std::vector<Inventory::Host> hosts;
  ListedHosts listed;
  for (std::uint32_t domains = 0; const std::uint32_t index : order) {
    if (first[index] == index) ++domains;
    CLOSIM_ASSERT(domains > 0);
    hosts.push_back(std::move(inventory.hosts[index]));
    listed.push_back({hosts.back().name, domains - 1});
  }
  inventory.hosts = std::move(hosts);
  return listed;
}

}  // namespace closim::inline imports
