// The arithmetic of a *campus*: several sites, each a Clos, and the links between them.
//
// A site's top switches keep some ports for uplinks to its *border switches*. Each two sites' border switches
// are joined directly, plane by plane, and no traffic passes through a third site.
#pragma once

#include "topology/builders/clos_shape.hpp"

namespace closim::inline builders {

// Its counts are for one plane.
struct SiteShape {
  ClosShape clos;  // its top level's `up` leads to the border switches
  SwitchSpec border;
  IdVector<SiteId, std::uint32_t> links_to = {};  // each other site
  BitRate capacity = {};                          // of its NIC ports

  [[nodiscard]] std::uint32_t border_downlinks() const {
    return clos.tiers.back().switches() * clos.tiers.back().level.up;
  }
  [[nodiscard]] std::uint32_t long_links() const;
};

struct CampusShape {
  IdVector<SiteId, SiteShape> sites;
  std::uint32_t borders = 1;  // in each plane of each site
  BitRate long_speed;         // of the links between sites, which is that of the slowest NIC port

  [[nodiscard]] std::uint32_t planes() const { return sites.front().clos.planes; }
  // Of the tallest site, and the border switches.
  [[nodiscard]] std::uint32_t tiers() const;
  // In all planes.
  [[nodiscard]] std::uint64_t switches() const;
  [[nodiscard]] std::uint64_t cables() const;
  // Of one plane, as for a Clos.
  [[nodiscard]] std::uint64_t lids(std::uint32_t per_port) const;
  // As built, with whole links.
  [[nodiscard]] double oversubscription(SiteId site) const {
    return sites[site].capacity / (long_speed * sites[site].long_links());
  }
};

// Throws an InputError if it cannot be built.
CampusShape shape_campus(const FabricSpec& spec, Warnings& warnings);
std::optional<CampusShape> try_campus(const FabricSpec& spec);

}  // namespace closim::inline builders
