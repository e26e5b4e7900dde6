// Turns each rank's nodes, listed in any order, into a program. Checks that there is no cycle, that sends and
// receives match, and that the ranks agree on each collective.
#pragma once

#include "workloads/traces/trace.hpp"

namespace closim::inline traces {

// A compute that is given as work, and gets its time from the GPU that runs it.
struct ComputeWork {
  double operations = 0;
  double bytes = 0;

  [[nodiscard]] bool empty() const { return operations == 0 && bytes == 0; }
  // The roofline of ASTRA-sim's Workload::issue_comp.
  [[nodiscard]] Time time_on(const GpuSpec& gpu) const {
    return Time::from_seconds(
        std::max(operations / gpu.bf16_flops, bytes / gpu.memory_bandwidth.bytes_per_second()));
  }
};

// One rank's nodes.
struct RankGraph {
  struct Node {
    Op op;
    int line = 0;
    ComputeWork work = {};
  };

  std::string file;
  std::vector<Node> nodes = {};
  std::vector<std::pair<std::uint32_t, std::uint32_t>> waits = {};  // the first waits for the second
};

class TraceBuilder {
 public:
  explicit TraceBuilder(std::uint32_t ranks) { workload_.give_each_rank_a_program(ranks); }

  // For Op::name, Op::tag and Op::grouping.
  std::uint32_t name(const std::string& text);
  std::uint32_t tag(std::uint64_t number);
  std::uint32_t group(const std::vector<TpGroupId>& members);

  // Counts the messages, and numbers each group's collectives, which run in that order. Throws an InputError
  // if the nodes wait in a cycle.
  void add_rank(std::uint32_t rank, const RankGraph& graph);
  // The later ranks run the programs of these, in turn.
  void repeat_first_ranks(std::uint32_t count);

  // Throws an InputError if a send or a receive has no partner.
  Trace finish() &&;

  TraceCounts counts;

 private:
  struct NodeLocation {
    std::uint32_t rank = 0;
    std::uint32_t name = 0;
    int line = 0;
  };
  struct Unmatched {
    std::int64_t sends_over_receives = 0;
    NodeLocation last;
  };
  struct FirstCall {
    CollectiveOp op;
    Bytes size;
    NodeLocation where;
    std::vector<std::pair<std::uint32_t, OpId>> ranks = {};  // of an all-to-all, each with its call
  };
  struct UntimedCompute {
    std::uint32_t program;
    OpId op;
    ComputeWork work;
  };
  using MessageKey = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;  // receiver, sender and tag

  template <class... Args>
  [[noreturn]] void fail(const NodeLocation& where, fmt::format_string<Args...> format, Args&&... args) const;
  [[noreturn]] void refuse_cycle(std::uint32_t rank, const RankGraph& graph,
                                 const std::vector<std::uint32_t>& missing) const;
  void check_collective(const Op& op, OpId id, const NodeLocation& where);
  void list_unequal_sizes();
  void count_message(const Op& op, const NodeLocation& where);

  Workload workload_;
  std::vector<UntimedCompute> untimed_;
  std::map<std::uint32_t, std::string> files_;  // by rank
  std::unordered_map<std::string, std::uint32_t> names_;
  std::unordered_map<std::uint64_t, std::uint32_t> tags_;
  std::map<std::vector<TpGroupId>, std::uint32_t> groupings_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, FirstCall>
      calls_;                                     // by grouping, group and tag
  std::map<MessageKey, Unmatched> unmatched_;     // only those whose counts differ
  std::map<std::uint32_t, Unmatched> wildcards_;  // receives from any rank or tag, by receiver
};

}  // namespace closim::inline traces
