#include "topology/fabric/equivalent_switches.hpp"

#include "base/hash.hpp"

namespace closim::inline fabric {

// Partition refinement: splits the blocks by a hash of each switch's links, until no class splits.
IdVector<NodeId, NodeId> equivalent_switches(const Fabric& fabric,
                                             std::initializer_list<const Health*> healths) {
  IdVector<NodeId, NodeId> class_of(fabric.nodes().size());
  for (const NodeId id : class_of.ids()) class_of[id] = fabric.is_switch(id) ? fabric.nodes()[id].block : id;
  for (IdVector<NodeId, NodeId> before; before != class_of;) {
    before = class_of;
    std::unordered_map<std::uint64_t, NodeId> first_with;
    for (const NodeId id : fabric.switches()) {
      std::uint64_t signature = 0;
      for (const LinkId link : fabric.links_from(id)) {
        std::uint64_t cable = hash(0, before[fabric.to(link)].value);
        for (const Health* const health : healths)
          cable = hash(cable, std::bit_cast<std::uint64_t>(health->bits_per_second(fabric, link)));
        signature += cable;
      }
      class_of[id] = first_with.try_emplace(hash(signature, before[id].value), id).first->second;
    }
  }
  return class_of;
}

}  // namespace closim::inline fabric
