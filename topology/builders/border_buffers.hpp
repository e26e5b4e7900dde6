// What lossless links between sites ask of the border switches. A pause or a credit takes a one-way trip to
// arrive, and what is on the fiber by then takes another, so a link needs a round trip of its bytes in
// buffer.
#pragma once

#include "topology/builders/models.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::inline builders {

// By site: what each of its border switches needs for all of its long links to run at full speed.
IdVector<SiteId, Bytes> border_buffers_needed(const FabricParts& parts);

// A switch with less divides it among its long links, and each carries its part in a round trip.
void limit_long_links(const Models& models, const IdVector<SiteId, Bytes>& needed, FabricParts& parts);

}  // namespace closim::inline builders
