#include "sim/results/fabric_summary.hpp"

namespace closim {

FabricSummary summarize_fabric(const Fabric& fabric, const ClosShape& shape, const HostSpec& host) {
  FabricSummary summary{.gpus = size32(fabric.gpus()),
                        .hosts = size32(fabric.hosts()),
                        .racks = divide_up(size32(fabric.hosts()), host.per_rack),
                        .planes = fabric.planes(),
                        .rails = fabric.rails(),
                        .tiers = std::vector<TierSummary>(fabric.tiers())};
  for (const Node& node : fabric.nodes()) {
    if (node.kind == NodeKind::network_switch) ++summary.tiers[node.tier].switches;
  }
  for (const CableId cable : fabric.cables().ids()) {
    const CableType& type = fabric.type(up_link(cable));
    if (type.tier == CableType::scale_up) continue;
    TierSummary& tier = summary.tiers[static_cast<std::size_t>(type.tier)];
    ++tier.cables;
    tier.speed = type.speed;
  }
  for (std::size_t tier = 0; tier < summary.tiers.size(); ++tier) {
    summary.tiers[tier].down = shape.tiers[tier].level.down;
    summary.tiers[tier].up = shape.tiers[tier].level.up;
    if (tier + 1 < summary.tiers.size())
      summary.tiers[tier].oversubscription = shape.oversubscription(tier, host.nic_speed);
  }
  return summary;
}

}  // namespace closim
