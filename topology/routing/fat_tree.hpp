// Ranks a subnet's switches as a fat tree, and checks it by the rules of OpenSM's osm_ucast_ftree.c.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "topology/routing/engine.hpp"
#include "topology/routing/ranks.hpp"

namespace closim::inline routing {

struct FatTree {
  // The parallel cables between two switches.
  struct Bundle {
    SwitchId peer;
    std::vector<Subnet::Trunk> cables;
  };
  struct Switch {
    std::vector<Bundle> up;  // in an order that is the same on every switch of a regular tree
    std::vector<SwitchId> down;
    std::vector<SwitchId> roots;  // that it can climb to, in table order
  };

  Ranks ranks;  // 0 is the top
  IdVector<SwitchId, Switch> switches;
  std::vector<SwitchId> leaves;  // in depth-first order
};

bool is_compute_node(const EngineInput& input, EndpointId endpoint);
// The tree, or the reason that OpenSM would refuse it.
std::variant<FatTree, std::string> read_fat_tree(const EngineInput& input);

}  // namespace closim::inline routing
