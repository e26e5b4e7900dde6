#include "topology/builders/models.hpp"

namespace closim::inline builders {

const OpticsSpec& Models::optics_of(const Node& node) const {
  return node.kind == NodeKind::network_switch ? switch_of(node).optics : host_of(node).optics;
}

// A link runs on the slower lanes of its two ends. A switch that states none has 8 in a cage.
MediumNeeds Models::needs(const Node& lower, const Node& upper, BitRate speed, std::uint32_t length_m) const {
  BitRate lane = speed;
  for (const Node* const end : {&lower, &upper}) {
    if (end->kind == NodeKind::network_switch) {
      const SwitchSpec& box = switch_of(*end);
      lane = std::min(lane, box.lane_speed.value_or(box.port_speed * box.ports_per_cage / 8));
    } else if (const std::optional<NicPart>& nic = host_of(*end).nic) {
      lane = std::min(lane, nic->lane_speed.value_or(lane));
    }
  }
  const bool built_in = optics_of(lower).co_packaged || optics_of(upper).co_packaged;
  return {length_m, lane >= fast_lane, built_in ? Medium::Kind::single_mode : Medium::Kind::copper};
}

}  // namespace closim::inline builders
