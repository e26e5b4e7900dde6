// Finds the lists of hosts in one of Slurm's files: slurm.conf, gres.conf, topology.conf or topology.yaml,
// the output of `scontrol show` for nodes, a job, a partition or the topology, or a file with a host on each
// line.
#pragma once

#include "base/diagnostics.hpp"

namespace closim::inline imports {

// As in Gres=gpu:a100:8.
struct SlurmGpus {
  std::uint32_t count = 0;
  std::string type = {};

  auto operator<=>(const SlurmGpus&) const = default;
};

struct SlurmRecord {
  // A file that has several kinds is read for the first of them in this order.
  enum class Kind : std::uint8_t { job, gpu_node, node, partition, block, leaf, line };

  Kind kind = Kind::line;
  std::string hostlist;
  Location where;
  std::optional<SlurmGpus> gpus = {};  // of each node, if they are counted
};

std::vector<SlurmRecord> read_slurm_file(const std::string& text, const std::string& source,
                                         Warnings& warnings);

constexpr std::size_t most_named_hosts = 2'000'000;

// The items between the commas and blanks that are outside brackets.
std::vector<std::string_view> split_hostlist(std::string_view hostlist);

// Appends the names that one item stands for. Throws an InputError if that makes too many.
void expand_hostlist(std::string_view item, const Location& where, std::vector<std::string>& names);

}  // namespace closim::inline imports
