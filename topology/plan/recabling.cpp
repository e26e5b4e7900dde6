#include "topology/plan/recabling.hpp"

namespace closim::inline plan {

CabledPorts::CabledPorts(const Topology& topology) {
  const Fabric& fabric = topology.fabric;
  for_each_network_cable(fabric, [&](CableId id, const Cable& cable) {
    const auto key_of = [&](std::size_t side) {
      const NodeId node = cable.end.at(side);
      const std::string model =
          fabric.is_switch(node) ? topology.models.switch_of(fabric.nodes()[node]).name : "";
      return std::hash<std::string>()(fmt::format("{}\n{}\n{}\n{}", fabric.name(node), model,
                                                  cable.port.at(side),
                                                  fabric.type(up_link(id)).speed.gbps()));
    };
    cables_.push_back({key_of(0), key_of(1)});
  });
}

CableChanges CabledPorts::changes_to(const CabledPorts& later) const {
  std::unordered_map<PortKey, std::size_t> later_cable_at(2 * later.cables_.size());
  for (std::size_t cable = 0; cable < later.cables_.size(); ++cable) {
    for (const PortKey port : later.cables_[cable]) later_cable_at.emplace(port, cable);
  }
  std::vector<bool> reused(cables_.size());
  std::vector<bool> filled(later.cables_.size());
  // Pairs each cable that is left with the later one in the port at its `side`.
  const auto reuse = [&](std::size_t side, bool whole) {
    std::uint64_t count = 0;
    for (std::size_t cable = 0; cable < cables_.size(); ++cable) {
      const auto found = reused[cable] ? later_cable_at.end() : later_cable_at.find(cables_[cable].at(side));
      if (found == later_cable_at.end() || filled[found->second] ||
          (whole && !std::ranges::is_permutation(cables_[cable], later.cables_[found->second])))
        continue;
      reused[cable] = true;
      filled[found->second] = true;
      ++count;
    }
    return count;
  };
  CableChanges changes;
  changes.kept = reuse(0, true);
  changes.moved = reuse(0, false);
  changes.moved += reuse(1, false);
  changes.added = later.cables_.size() - changes.kept - changes.moved;
  changes.removed = cables_.size() - changes.kept - changes.moved;
  return changes;
}

}  // namespace closim::inline plan
