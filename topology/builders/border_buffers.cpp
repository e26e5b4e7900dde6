#include "topology/builders/border_buffers.hpp"

#include <algorithm>
#include <cmath>

namespace closim::inline builders {
namespace {

bool joins_sites(const FabricParts& parts, const Cable& cable) {
  return parts.nodes[cable.end[0]].site != parts.nodes[cable.end[1]].site;
}

}  // namespace

// A site's border switches are alike, so its first stands for all.
IdVector<SiteId, Bytes> border_buffers_needed(const FabricParts& parts) {
  IdVector<SiteId, Bytes> needed(parts.sites);
  if (parts.sites == 1) return needed;
  for (const Cable& cable : parts.cables) {
    if (!joins_sites(parts, cable)) continue;
    const CableType& type = parts.cable_types[cable.type];
    for (const NodeId end : cable.end) {
      const Node& border = parts.nodes[end];
      if (border.plane == 0 && border.index == 0)
        needed[border.site] += Bytes{std::llround(type.speed.bytes_per_second() * 2 * type.flight.seconds())};
    }
  }
  return needed;
}

// The cables between two sites have a type of their own.
void limit_long_links(const Models& models, const IdVector<SiteId, Bytes>& needed, FabricParts& parts) {
  for (const Cable& cable : parts.cables) {
    if (!joins_sites(parts, cable)) continue;
    double& usable = parts.cable_types[cable.type].usable;
    for (const NodeId end : cable.end) {
      const Node& border = parts.nodes[end];
      const Bytes buffer = std::max(models.switch_of(border).buffer, Bytes{1});
      if (needed[border.site] > buffer) usable = std::min(usable, buffer / needed[border.site]);
    }
  }
}

}  // namespace closim::inline builders
