#include "topology/import/gpu_hosts.hpp"

#include <cctype>

#include "base/format.hpp"
#include "topology/fabric/gpu_names.hpp"
#include "topology/import/host_selection.hpp"

namespace closim::inline imports {
namespace {

constexpr std::uint32_t most_adapters_in_a_host = 1024;

// `has_gpus` takes a host's place.
template <class HasGpus>
void keep_gpu_hosts(Inventory& inventory, const HasGpus& has_gpus) {
  std::vector<Inventory::Host> kept;
  for (std::uint32_t index = 0; index < inventory.hosts.size(); ++index) {
    std::vector<Inventory::Host>& list = has_gpus(index) ? kept : inventory.other_hosts;
    list.push_back(inventory.hosts[index]);
  }
  inventory.hosts = std::move(kept);
}

// How a host is cabled.
struct Attachment {
  BitRate fastest;
  std::set<std::uint16_t> subnets;
};

std::vector<Attachment> list_attachments(const Inventory& inventory) {
  const Dump& dump = inventory.dump;
  const IdVector<DumpNodeId, SwitchPlace> places = lay_out_switches(dump);
  std::vector<Attachment> attachments(inventory.hosts.size());
  IdVector<DumpNodeId, Attachment*> of_adapter(dump.nodes.size());
  for (std::size_t host = 0; host < attachments.size(); ++host) {
    for (const DumpNodeId adapter : inventory.hosts[host].adapters) of_adapter[adapter] = &attachments[host];
  }
  for (const Dump::Cable& cable : dump.cables) {
    for (const std::size_t side : {0U, 1U}) {
      Attachment* const host = of_adapter[cable.end.at(side).node];
      if (host == nullptr) continue;
      host->fastest = std::max(host->fastest, cable.speed.value_or(inventory.usual_speed));
      host->subnets.insert(places[cable.end.at(1 - side).node].plane);
    }
  }
  return attachments;
}

// What a series of machines has in common: gpu-a01 and gpu-a17 both give gpu-a. Empty if the host is unnamed.
std::string series_of(const Inventory::Host& host) {
  std::string letters = host.named ? short_host_name(host.name) : "";
  std::erase_if(letters, [](unsigned char c) { return std::isdigit(c) != 0; });
  return letters;
}

// mlx5_0, of "gpu1 mlx5_0".
std::vector<std::string_view> device_names(const Dump& dump, const Inventory::Host& host) {
  std::vector<std::string_view> names;
  for (const DumpNodeId adapter : host.adapters) {
    const std::string_view description = dump.nodes[adapter].description;
    names.push_back(description.substr(std::min(description.find(' '), description.size())));
  }
  return names;
}

// The places in `whole` that `own` lacks, or nothing if `own` has a name that `whole` does not.
std::vector<std::uint32_t> missing_places(const Names& own, const Names& whole) {
  std::vector<std::uint32_t> missing;
  for (std::uint32_t place = 0; place < whole.size(); ++place) {
    const std::size_t matched = place - missing.size();
    if (matched == own.size() || own[matched] != whole[place]) missing.push_back(place);
  }
  return missing.size() + own.size() == whole.size() ? missing : std::vector<std::uint32_t>();
}

void take_slurm_gpus(const HostSelection& selection, Inventory& inventory) {
  std::map<SlurmGpus, std::size_t> hosts_with;
  for (const HostSelection::Group& group : selection.groups) {
    if (group.gpus) hosts_with[*group.gpus] += group.hosts.size();
  }
  if (hosts_with.empty()) return;
  const SlurmGpus& usual = inventory.slurm_gpus.emplace(most_common(hosts_with));
  if (hosts_with.size() > 1)
    inventory.warnings.add("slurm-gpus-differ",
                           fmt::format("Slurm's hosts differ in their GPUs, and closim's are all alike. The "
                                       "most common have {} {}. Name one kind in fabric.gpu_hosts.",
                                       usual.count, quote(usual.type.empty() ? "gpu" : usual.type)));
}

}  // namespace

std::string host_as_slurm_has_it(const SlurmGpus& gpus, TypicalHost typical) {
  const std::string model = catalog_gpu_in(gpus.type);
  return fmt::format("{{{}gpus: {}, nics: {}, nic_speed: {}G, ports_per_nic: 1}}",
                     model.empty() ? "" : "gpu: " + model + ", ", gpus.count, typical.adapters,
                     typical.speed.gbps());
}

void check_against_slurm(const HostSpec& host, const Location& host_at, Inventory& inventory) {
  if (!inventory.slurm_gpus) return;
  const SlurmGpus& gpus = *inventory.slurm_gpus;
  if (gpus.count == host.gpus && !is_another_gpu(gpus.type, host.gpu.name)) return;
  inventory.warnings.add(
      "slurm-gpus",
      fmt::format("Slurm gives a host {} {}, and fabric.host has {} {}, which are used.", gpus.count,
                  quote(gpus.type.empty() ? "gpu" : gpus.type), host.gpus, quote(host.gpu.name)),
      host_at);
}

void read_host_roles(Section& fabric, Inventory& inventory) {
  const std::vector<std::string> names = inventory.host_names();
  const auto chosen = [&](std::string_view key) {
    if (!fabric.has(key)) return std::vector<std::uint32_t>();
    const HostSelection selection = select_hosts(fabric, key, names, "host", inventory.warnings);
    inventory.files.push_back(selection.file);
    if (key == "gpu_hosts") take_slurm_gpus(selection, inventory);
    return selection.hosts();
  };
  const std::vector<std::uint32_t> with_gpus = chosen("gpu_hosts");
  for (const std::uint32_t host : chosen("storage_hosts")) inventory.hosts[host].storage = true;
  keep_gpu_hosts(inventory, [&](std::uint32_t host) {
    return !inventory.hosts[host].storage &&
           (with_gpus.empty() || std::ranges::binary_search(with_gpus, host));
  });
  if (inventory.hosts.empty())
    fabric.fail("storage_hosts", "'storage_hosts' leaves no host with GPUs; name only the storage servers");
}

TypicalHost typical_host(const Inventory& inventory) {
  const std::vector<Attachment> attachments = list_attachments(inventory);
  std::map<std::uint32_t, std::size_t> adapters_by_size;
  for (const Inventory::Host& host : inventory.hosts)
    adapters_by_size[std::min(size32(host.adapters), most_adapters_in_a_host)] += host.adapters.size();
  const std::uint32_t adapters = most_common(adapters_by_size);
  std::map<BitRate, double> bandwidth_by_speed;
  for (std::size_t host = 0; host < attachments.size(); ++host) {
    if (inventory.hosts[host].adapters.size() >= adapters)
      bandwidth_by_speed[attachments[host].fastest] += attachments[host].fastest.gbps();
  }
  return {adapters, most_common(bandwidth_by_speed)};
}

// One slow host has bad cables, but a whole series of them is another kind of machine. A host that lacks
// adapters has lost them if it has most, or half and the name of a whole host's series. It must still be in
// every subnet, or no job could reach it.
void leave_out_unlike_hosts(Inventory& inventory, TypicalHost typical) {
  const std::vector<Attachment> attachments = list_attachments(inventory);
  std::set<std::string> typical_series;
  std::map<std::string, std::uint32_t> slow_in_series;
  std::map<std::set<std::uint16_t>, std::uint32_t> hosts_by_subnets;
  for (std::size_t host = 0; host < attachments.size(); ++host) {
    if (inventory.hosts[host].adapters.size() < typical.adapters) continue;
    const std::string series = series_of(inventory.hosts[host]);
    if (attachments[host].fastest < typical.speed) {
      ++slow_in_series[series];
    } else {
      typical_series.insert(series);
    }
    ++hosts_by_subnets[attachments[host].subnets];
  }
  const std::set<std::uint16_t> subnets = most_common(hosts_by_subnets);
  std::vector<std::string> left_out;
  keep_gpu_hosts(inventory, [&](std::uint32_t index) {
    const Inventory::Host& host = inventory.hosts[index];
    const bool of_series = typical_series.contains(series_of(host));
    const bool is_alike = host.adapters.size() >= typical.adapters
                              ? of_series || !host.named || slow_in_series[series_of(host)] < 2
                              : host.named &&
                                    2 * host.adapters.size() + (of_series ? 1 : 0) > typical.adapters &&
                                    std::ranges::includes(attachments[index].subnets, subnets);
    if (!is_alike) left_out.push_back(quote(host.name));
    return is_alike;
  });
  if (left_out.empty()) return;
  inventory.warnings.add(
      "hosts-left-out",
      fmt::format("Jobs leave out {} with fewer or slower adapters than the rest: {}. To say "
                  "which hosts have GPUs, name them all in fabric.gpu_hosts.",
                  format_count(left_out.size(), "host"), first_few(left_out)));
}

// A dump lists no dead adapter, so its place follows from a whole host whose other adapters have the same
// names.
void find_dead_adapters(Inventory& inventory, std::uint32_t adapters) {
  std::set<Names> whole_hosts;
  for (const Inventory::Host& host : inventory.hosts) {
    if (host.adapters.size() == adapters) whole_hosts.insert(device_names(inventory.dump, host));
  }
  std::vector<std::string> short_hosts;
  for (Inventory::Host& host : inventory.hosts) {
    if (host.adapters.size() >= adapters) continue;
    const Names own = device_names(inventory.dump, host);
    for (auto whole = whole_hosts.begin(); whole != whole_hosts.end() && host.dead_adapters.empty(); ++whole)
      host.dead_adapters = missing_places(own, *whole);
    for (std::uint32_t place = size32(own) + size32(host.dead_adapters); place < adapters; ++place)
      host.dead_adapters.push_back(place);
    CLOSIM_ASSERT(own.size() + host.dead_adapters.size() == adapters);
    short_hosts.push_back(fmt::format("{} has {}", quote(host.name), own.size()));
  }
  if (short_hosts.empty()) return;
  inventory.warnings.add("dead-ports",
                         fmt::format("{} a failed link: of {}, {}. A GPU with no NIC shares its neighbor's.",
                                     format_count(short_hosts.size(), "host has", "hosts have"),
                                     format_count(adapters, "adapter"), first_few(short_hosts)));
}

}  // namespace closim::inline imports
