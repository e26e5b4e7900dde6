// The product that each switch and NIC of a fabric is.
#pragma once

#include "topology/builders/media.hpp"
#include "topology/fabric/site_hosts.hpp"
#include "topology/fabric/switch_spec.hpp"

namespace closim::inline builders {

struct Models {
  struct OfSite : SiteHosts {
    std::vector<SwitchSpec> switches;  // by tier
  };

  IdVector<SiteId, OfSite> sites;

  [[nodiscard]] const SwitchSpec& switch_of(const Node& node) const {
    return sites[node.site].switches[node.tier];
  }
  [[nodiscard]] const HostSpec& host_of(const Node& node) const { return sites[node.site].host; }
  // Of a switch or an adapter.
  [[nodiscard]] const OpticsSpec& optics_of(const Node& node) const;
  // What a link between these two asks of its medium.
  [[nodiscard]] MediumNeeds needs(const Node& lower, const Node& upper, BitRate speed,
                                  std::uint32_t length_m) const;
};

}  // namespace closim::inline builders
