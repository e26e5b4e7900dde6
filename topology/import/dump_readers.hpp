// Reads a real InfiniBand fabric from what a discovery tool wrote. Lines that do not belong to the listing,
// such as banners and prompts, are skipped.
#pragma once

#include "base/line_scanner.hpp"
#include "base/text.hpp"
#include "topology/import/dump.hpp"

namespace closim::inline imports {

// Tells the tool from the text. Throws an InputError that names the tool if closim does not read its files.
Dump read_dump(std::string_view text, const std::string& source);

Dump read_ibnetdiscover(std::string_view text, const std::string& source);  // with or without -p
Dump read_iblinkinfo(std::string_view text, const std::string& source);     // with or without -l
Dump read_subnet_list(std::string_view text, const std::string& source);  // ibdiagnet2.lst, opensm-subnet.lst
Dump read_net_dump(std::string_view text, const std::string& source);     // ibdiagnet2.net_dump
Dump read_db_csv(std::string_view text, const std::string& source);       // ibdiagnet2.db_csv

// Reads the fields that all InfiniBand tools' listings have, and fails at a line that lacks one.
class DumpScanner : public LineScanner {
 public:
  using LineScanner::LineScanner;

  template <class T>
  T need(std::optional<T> found, std::string_view what) const {
    if (!found) expected(what);
    return *found;
  }
  // Moves past the word's next occurrence in the line.
  void need_past(std::string_view word);
  Guid guid() { return need(take_number(16), "a GUID"); }
  Lid lid(int base = 10) { return valid_lid(need(take_number(base), "a LID")); }
  std::uint16_t port_number(std::uint64_t most = most_node_ports, int base = 10);
  // The text in quotes, if any. A description may itself hold quotes, so it runs to the last one.
  std::string description();
  [[nodiscard]] bool at_digit() const;

  [[noreturn]] void expected(std::string_view what) const;
};

// Some listings have only the switches' ports, so a neighbor that is not listed is an adapter. Throws an
// InputError if its port has too high a number for that.
void require_adapter(std::uint64_t port, std::string_view description, const Location& where);

}  // namespace closim::inline imports
