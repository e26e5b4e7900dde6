// The output of ibnetdiscover, which ibsim also loads.
#pragma once

#include <string>
#include <string_view>

#include "topology/formats/dump.hpp"
#include "topology/formats/text_sink.hpp"
#include "topology/routing/subnet.hpp"

namespace closim {

// Reads the usual form or that of -p. Lines that belong to neither, such as banners and prompts, are skipped.
Dump read_ibnetdiscover(std::string_view text, const std::string& source);
// Writes the usual form, with the subnets' LIDs.
void write_ibnetdiscover(const Fabric& fabric, std::span<const Subnet> subnets, const TextSink& write);

}  // namespace closim
