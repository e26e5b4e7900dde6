// The share of its capacity that faults leave to each part of a plane above the hosts' ports. A NIC that
// sprays can divide its traffic among its planes by these.
#pragma once

#include "topology/routing/router.hpp"

namespace closim::inline routing {

class PathShares {
 public:
  PathShares(const Router& router, const Health& health);

  // Of a path's weakest step, where a step is all the uplinks of a leaf, or of a pod's spines.
  [[nodiscard]] double of(std::span<const LinkId> path) const;
  // Whether such a step has a cable that is down, and that routing still uses.
  [[nodiscard]] bool drops_on(std::span<const LinkId> path) const;

 private:
  struct Step {
    double share = 0;
    bool drops = false;
  };

  [[nodiscard]] const Step& step_of(LinkId link) const;

  const Fabric& fabric_;
  // By block, for its cables up and for those to switches of its own tier.
  IdVector<NodeId, std::array<Step, 2>> steps_;
};

}  // namespace closim::inline routing
