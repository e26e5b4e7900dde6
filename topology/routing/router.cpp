#include "topology/routing/router.hpp"

#include <fmt/core.h>

#include "base/diagnostics.hpp"
#include "base/hash.hpp"

namespace closim {

void Router::append_path(EndpointId source, EndpointId destination, std::uint64_t flow,
                         std::vector<LinkId>& path) const {
  path.push_back(up_link(cable_of(source)));
  const NodeId last = fabric_.leaf_of(destination);
  for (NodeId at = fabric_.leaf_of(source); at != last; at = fabric_.to(path.back())) {
    const std::span<const LinkId> choices = next_links(at, destination);
    if (choices.empty()) {
      throw StuckError(fmt::format("{} cannot reach {}: {} has no route to it", fabric_.name(source),
                                   fabric_.name(destination), fabric_.name(at)));
    }
    // Hashing the switch in too keeps one tier's choice from deciding the next one's.
    path.push_back(choices[pick(hash(flow, at.value), size32(choices))]);
  }
  path.push_back(down_link(cable_of(destination)));
}

}  // namespace closim
