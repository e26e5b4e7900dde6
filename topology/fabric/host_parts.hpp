// A host's GPUs and NVLink, which generated and imported fabrics build in the same way.
#pragma once

#include "topology/fabric/site_hosts.hpp"

namespace closim::inline fabric {

// Spreads a new host's GPUs evenly over its NICs. `nic_starts` has each NIC's first port, then the end. A
// dead NIC has no ports, and a GPU that is left with none shares its neighbor's.
void add_host(FabricParts& parts, const HostSpec& spec, std::span<const EndpointId> nic_starts,
              SiteId site = SiteId{0});

// Puts the hosts of one site in NVLink domains. Call once the hosts of all sites are there, and
// before any cable between switches.
void add_nvlink(FabricParts& parts, const SiteHosts& site, HostId first_host);

}  // namespace closim::inline fabric
