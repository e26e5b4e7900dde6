// What every trace reader is given, and what it gives back.
#pragma once

#include "workloads/program/job_context.hpp"
#include "workloads/program/program.hpp"

namespace closim::inline traces {

// Files are read block by block, so only their operations take memory.
constexpr std::uint64_t largest_trace_file = 100'000'000'000;
constexpr std::uint64_t most_trace_nodes = 100'000'000;

// A file that a key names. The path is empty if the key is not set.
struct NamedFile {
  std::filesystem::path path;
  Location named_at;
};

struct TraceRequest {
  std::filesystem::path path;
  Location path_at;
  std::optional<std::uint32_t> ranks;  // as the user states them
  Location ranks_at;
  std::uint32_t offered;  // the free GPUs
  NamedFile groups;
  NamedFile peers;
  InputFolder folder;  // of the scenario
  Warnings& warnings;
};

// What the files hold. A file that many ranks share counts once.
struct TraceCounts {
  struct Tally {
    std::uint64_t count = 0;
    Bytes bytes;

    void add(Bytes size) {
      ++count;
      bytes = std::min(bytes + size, Bytes{1LL << 62});
    }
  };

  std::uint64_t nodes = 0;
  std::uint64_t host_nodes = 0;
  std::uint64_t dependencies = 0;
  std::uint64_t computes = 0;
  Tally sends;
  Tally receives;
  std::map<CollectiveOp, Tally> collectives;
};

struct Trace {
  std::uint32_t ranks = 0;
  TraceCounts counts;
  std::vector<std::filesystem::path> files;
  std::function<Workload(const JobContext&)> build;
  double operations_per_node = 1;
  // Above 1, each rank is a host, and a send's `tp_rank` is one of this many NICs.
  std::uint32_t nics = 1;

  [[nodiscard]] double operations() const { return static_cast<double>(counts.nodes) * operations_per_node; }
};

Trace read_aicb(const TraceRequest& request);
Trace read_chakra(const TraceRequest& request);
Trace read_goal(const TraceRequest& request);

}  // namespace closim::inline traces
