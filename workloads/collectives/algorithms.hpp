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

constexpr std::uint64_t most_pairs = 20'000'000;
// The memory that a flow takes in a run, roughly.
constexpr double bytes_per_flow = 950;

// The flows that each member of a group starts, or 0 if this is no all-to-all.
std::uint64_t peers_at_once(const Collective& collective, std::uint32_t members,
                            std::uint32_t gpus_per_domain);

void refuse_too_many_pairs(std::uint64_t pairs, const Location& where, std::string_view fix);

void add_by_site(const CollectiveCall& call, TransferList& list);

bool spans_sites(const Fabric& fabric, std::span<const GpuId> gpus);

}  // namespace closim::inline collectives
