#include "topology/routing/guid_list.hpp"

#include "base/line_scanner.hpp"

namespace closim::inline routing {

std::set<Guid> read_guid_list(std::string_view text, const std::string& source) {
  std::set<Guid> guids;
  for (LineScanner in(text, source); in.next_line();) {
    if (in.rest().empty() || in.rest().starts_with('#')) continue;
    const std::size_t length = in.rest().size();
    const std::size_t word = std::min(in.rest().find_first_of(" \t#"), length);
    const auto guid = in.take_number(16);
    if (!guid || length - in.rest().size() < word)
      in.fail("expected a GUID; write one on each line, like 0x0002c903005f8770");
    guids.insert(*guid);
  }
  return guids;
}

}  // namespace closim::inline routing
