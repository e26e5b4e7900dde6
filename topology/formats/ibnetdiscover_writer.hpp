// Writes a fabric as ibnetdiscover prints one, which ibsim also loads.
#pragma once

#include <span>

#include "base/text_sink.hpp"
#include "topology/routing/subnet.hpp"

namespace closim::inline formats {

// With the subnets' LIDs.
void write_ibnetdiscover(const Fabric& fabric, std::span<const Subnet> subnets, const TextSink& write);

}  // namespace closim::inline formats
