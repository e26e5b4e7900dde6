// Finds the few links that limit one set of sprayed flows in a Clos with faults, so that a solver needs no
// others.
//
// Solve with the links found so far, add those that the rates overload, and solve again. Rates that are
// max-min fair on some links and overload none of the others are max-min fair on all.
#pragma once

#include "topology/routing/clos_trunks.hpp"
#include "topology/routing/link_pools.hpp"

namespace closim::inline routing {

class TightLinks {
 public:
  TightLinks(const Fabric& fabric, const ClosTrunks& trunks) : fabric_(fabric), trunks_(trunks) {}

  // The crossing's amount on each of the links so far.
  void append_parts(const LeafCrossing& crossing, std::vector<LinkPools::Part>& parts);
  // Adds the most overloaded link into and out of each leaf and each pod. Returns whether there was any.
  bool add_overloaded(std::span<const LeafCrossing> rates, const IdVector<LinkId, double>& capacities);

 private:
  struct Tight {
    LinkId link;
    std::uint32_t place;  // of its lower switch, among its block's
    std::uint32_t trunk;  // among those above that switch
    std::uint32_t live;   // the trunk's cables
  };

  // A leaf is a block, and so are a pod's spines. This counts the two directions of each.
  [[nodiscard]] std::size_t side_of(NodeId lower, bool upward) const {
    return 2 * std::size_t{fabric_.nodes()[lower].block.value} + (upward ? 0 : 1);
  }

  const Fabric& fabric_;
  const ClosTrunks& trunks_;
  std::vector<std::vector<Tight>> tight_;  // by side
  std::vector<double> shares_;
  std::vector<double> spine_shares_;
};

}  // namespace closim::inline routing
