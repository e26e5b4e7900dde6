#include "topology/import/dump_scanner.hpp"

#include <fmt/core.h>

#include <cctype>

#include "base/text.hpp"

namespace closim::inline imports {

void DumpScanner::expected(std::string_view what) const {
  fail(fmt::format("expected {} here, so the line is cut short or damaged; capture the fabric again", what));
}

void DumpScanner::need_past(std::string_view word) {
  if (!skip_past(word)) expected(quote(word));
}

std::uint16_t DumpScanner::port_number(std::uint64_t most, int base) {
  const std::uint64_t port = need(take_number(base), "a port number");
  if (port < 1 || port > most)
    fail(fmt::format("there is no port {}, as this node's run from 1 to {}; capture the fabric again", port,
                     most));
  return static_cast<std::uint16_t>(port);
}

std::string DumpScanner::description() {
  if (!skip_past("\"")) return {};
  const std::string_view text = rest().substr(0, rest().rfind('"'));
  take(text);
  take("\"");
  return std::string(trim(text));
}

bool DumpScanner::at_digit() const {
  return !rest().empty() && std::isdigit(static_cast<unsigned char>(rest()[0])) != 0;
}

void require_adapter(std::uint64_t port, std::string_view description, const Location& where) {
  // An adapter has one or two ports, or on XDR one in each of four planes.
  constexpr std::uint64_t most_adapter_ports = 4;
  if (port >= 1 && port <= most_adapter_ports) return;
  throw InputError(where, fmt::format("this cable leads to the switch {}, which the file never lists, so the "
                                      "file may be cut short; capture the fabric again, whole",
                                      quote(description)));
}

}  // namespace closim::inline imports
