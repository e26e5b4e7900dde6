// The explorer's HTTP server. It listens on loopback, and answers only its own page, at an address
// with a random token.
#pragma once

#include <optional>

#include "tools/serve/explorer.hpp"

namespace closim::serve {

// Runs until the process ends. With no port it takes the usual one if that is free, and 0 takes any.
void run_server(Explorer& explorer, std::optional<std::uint16_t> port,
                const std::function<void(const std::string& address)>& on_listening);

}  // namespace closim::serve
