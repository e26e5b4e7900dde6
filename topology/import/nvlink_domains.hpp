// Decides which hosts of a fabric's file share an NVLink domain, as the 18 trays of an NVL72 rack do.
#pragma once

#include "topology/fabric/site_hosts.hpp"
#include "topology/import/inventory.hpp"

namespace closim::inline imports {

// Applies the fabric's `nvlink_domains`, and makes each domain's hosts consecutive in the inventory.
ListedHosts group_by_domain(Section& fabric, const HostSpec& host, Inventory& inventory);

}  // namespace closim::inline imports
