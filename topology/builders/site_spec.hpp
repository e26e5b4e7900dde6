// The `sites` part of a scenario's `fabric`.
#pragma once

#include "topology/builders/fabric_spec.hpp"

namespace closim::inline builders {

const Schema& site_schema();

// Sets the sites and the size of `spec`, whose other keys are known.
void read_sites(Section& fabric, FabricSpec& spec);

// Each site's own Clos, as a fabric with no sites. Throws an InputError if one gets no host.
IdVector<SiteId, FabricSpec> site_fabrics(const FabricSpec& spec);

}  // namespace closim::inline builders
