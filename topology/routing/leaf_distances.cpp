#include "topology/routing/leaf_distances.hpp"

#include <algorithm>

namespace closim::inline routing {

bool LeafDistances::suit(const Fabric& fabric) {
  return fabric.is_lateral_graph() && std::ranges::any_of(fabric.gpus(), [&](const Gpu& gpu) {
           return gpu.endpoints.size() > fabric.planes();
         });
}

LeafDistances::LeafDistances(const Fabric& fabric) : fabric_(fabric), switch_of_(fabric.nodes().size()) {
  for (const Subnet& subnet : discover_subnets(fabric)) {
    number_switches(subnet, switch_of_);
    planes_.emplace_back(subnet);
  }
}

std::uint32_t LeafDistances::best_rotation(IdRange<EndpointId> from, IdRange<EndpointId> to) const {
  std::tuple best(~0U, ~0U, 0U);
  for (std::uint32_t rotation = 0; rotation < from.size(); ++rotation) {
    std::uint32_t sum = 0;
    std::uint32_t longest = 0;
    for (std::uint32_t port = 0; port < to.size(); ++port) {
      const EndpointId source = from.first + (port + rotation) % from.size();
      const EndpointId destination = to.first + port;
      const std::uint16_t plane = fabric_.plane_of(source);
      const std::uint32_t hops = plane != fabric_.plane_of(destination)
                                     ? HopCounts::unreachable
                                     : planes_[plane].between(switch_of_[fabric_.leaf_of(source)],
                                                              switch_of_[fabric_.leaf_of(destination)]);
      sum += hops;
      longest = std::max(longest, hops);
    }
    best = std::min(best, std::tuple(sum, longest, rotation));
  }
  return std::get<2>(best);
}

}  // namespace closim::inline routing
