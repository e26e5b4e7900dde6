// Groups a dump's adapters into hosts by their descriptions: "node7 mlx5_0" and "node7 mlx5_1" are one host.
#pragma once

#include "topology/fabric/site_hosts.hpp"
#include "topology/import/dump.hpp"
#include "topology/import/graph.hpp"
#include "topology/import/slurm_file.hpp"

namespace closim::inline imports {

// Taken for a file that gives no speed at all.
constexpr BitRate assumed_speed{400'000'000'000};

struct Inventory {
  struct Host {
    std::string name;
    std::vector<DumpNodeId> adapters = {};  // in the order of their descriptions
    bool named = true;                      // if not, it is one card, and its name is made from its GUID
    bool storage = false;
    std::vector<std::uint32_t> dead_adapters = {};  // their places among a whole host's, in order
  };

  Dump dump;
  std::vector<Host> hosts;                    // with GPUs: by NVLink domain, and in the order of their names
  std::vector<Host> other_hosts;              // storage servers, login nodes and the like
  std::vector<DumpNodeId> aggregation_nodes;  // SHARP's, which sit inside switches
  std::size_t back_to_back_cables = 0;        // between two adapters, which are left out
  std::uint32_t chassis_planes = 0;           // inside each XDR switch, if there are such
  std::optional<SlurmGpus> slurm_gpus;        // of the usual host
  BitRate usual_speed;
  std::vector<std::filesystem::path> files;  // of Slurm's, which chose among the hosts
  Warnings warnings;

  [[nodiscard]] std::vector<std::string> host_names() const;  // of those with GPUs
};

// Every host has GPUs so far. Throws an InputError if the dump has no host.
Inventory take_inventory(Dump dump);
// As a scenario's `host`.
std::string host_with_gpu_on_each(std::uint32_t adapters, BitRate speed, std::uint32_t ports_each = 1);

bool is_aggregation_node(std::string_view description);

// The key with the highest count, and the greatest such on a tie.
template <class Key, class Count>
Key most_common(const std::map<Key, Count>& counts) {
  CLOSIM_ASSERT(!counts.empty());
  return std::max_element(counts.rbegin(), counts.rend(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

void report_anomalies(const Inventory& inventory, const Fabric& fabric, Warnings& warnings);

struct SwitchPlace {
  std::uint8_t tier = 0;
  std::uint16_t plane = 0;
  std::uint32_t block = 0;  // shared by the switches above the same leaves, such as a pod's spines
};

// Adapters' entries mean nothing. The plane with the most adapters comes first.
IdVector<DumpNodeId, SwitchPlace> lay_out_switches(const Dump& dump);

// Applies the fabric's `nvlink_domains`, and makes each domain's hosts consecutive in the inventory.
ListedHosts group_by_domain(Section& fabric, const HostSpec& host, Inventory& inventory);

// As a scenario's `host`: an H100 on each of a typical host's NICs.
std::string usual_host(const GraphFile& graph);

// Hosts keep the file's order, and their cables go to their NICs in the order of their ports. Throws an
// InputError that names a port that is used twice, or a part that some host cannot reach.
Inventory graph_inventory(const GraphFile& graph, const HostSpec& host, const Location& host_at);

}  // namespace closim::inline imports
