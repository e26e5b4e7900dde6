// The table of algorithms that turn a collective into phases of transfers.
#pragma once

#include <initializer_list>

#include "workloads/program/collective.hpp"

namespace closim::inline collectives {

class OpSet {
 public:
  constexpr OpSet(std::initializer_list<CollectiveOp> ops) {
    for (const CollectiveOp op : ops) bits_ |= 1U << static_cast<unsigned>(op);
  }
  [[nodiscard]] constexpr bool has(CollectiveOp op) const {
    return (bits_ >> static_cast<unsigned>(op) & 1U) != 0;
  }

 private:
  unsigned bits_ = 0;
};

// What NCCL calls an algorithm. `auto` considers only those that it has.
enum class NcclAlgorithm : std::uint8_t { none, ring, tree, pat, nvls, collnet, sends };

struct Algorithm {
  std::string_view name;
  OpSet ops;
  void (*add_phases)(const CollectiveCall&, TransferList&);  // for two members or more
  NcclAlgorithm nccl = NcclAlgorithm::none;
  bool simple_only = false;  // has no low-latency protocols
  bool in_switches = false;  // the fabric's switches copy or reduce its packets

  [[nodiscard]] bool supports(CollectiveOp op) const { return ops.has(op); }
};

std::span<const Algorithm> algorithms();

// The row of an algorithm that is known to be in the table.
std::uint8_t algorithm_named(std::string_view name);

Names algorithms_for(CollectiveOp op);

// The first row that supports the operation: ring, or else direct.
std::uint8_t textbook_algorithm(CollectiveOp op);

// Replaces what the list holds. An algorithm that is still `automatic` is the textbook one.
void plan_collective(const CollectiveCall& call, TransferList& list);

}  // namespace closim::inline collectives
