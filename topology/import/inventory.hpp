// Groups a dump's adapters into hosts by their descriptions: "node7 mlx5_0" and "node7 mlx5_1" are one host.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "topology/import/dump.hpp"

namespace closim {

// Taken for a file that gives no speed at all.
constexpr BitRate assumed_speed{400'000'000'000};

struct Inventory {
  using Host = std::vector<DumpNodeId>;  // its adapters, in the order of their descriptions

  Dump dump;
  std::vector<Host> hosts;                    // that jobs may use, in the order of their names
  std::vector<Host> small_hosts;              // with too few adapters for that
  std::vector<DumpNodeId> unnamed;            // adapters whose description names no host
  std::vector<DumpNodeId> aggregation_nodes;  // SHARP's, which sit inside switches
  std::uint32_t stray_cables = 0;             // between two adapters, which are left out
  std::uint32_t usual_adapters = 1;           // the size of host that accounts for the most adapters
  BitRate usual_speed;
  Warnings warnings;  // about a graph
};

// Throws an InputError if the dump has no host.
Inventory take_inventory(Dump dump);
void keep_hosts_with(Inventory& inventory, std::uint32_t least_adapters);
// As a scenario's `host`.
std::string host_with_gpu_on_each(std::uint32_t adapters, BitRate speed, std::uint32_t ports_each = 1);

bool is_aggregation_node(std::string_view description);

// The key with the highest count, and the greatest such on a tie.
template <class Key, class Count>
Key most_common(const std::map<Key, Count>& counts) {
  return std::max_element(counts.rbegin(), counts.rend(),
                          [](const auto& a, const auto& b) { return a.second < b.second; })
      ->first;
}

}  // namespace closim
