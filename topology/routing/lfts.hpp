// OpenSM's files: forwarding tables, and lists of GUIDs.
#pragma once

#include "base/text.hpp"
#include "topology/routing/subnet.hpp"

namespace closim::inline routing {

struct TableFile {
  struct Entry {
    std::uint16_t lid;
    std::uint16_t port;
    int line;
    Guid destination;  // the port's GUID, if the line gives it
  };
  struct Table {
    Guid guid;
    std::vector<Entry> entries;
  };
  std::string source;
  std::vector<Table> tables;
};

TableFile read_lfts(std::string_view text, const std::string& source);
// In OpenSM's format.
void write_lfts(const Fabric& fabric, const Subnet& subnet, const ForwardingTables& tables,
                const TextSink& write);

std::set<Guid> read_guid_list(std::string_view text, const std::string& source);

}  // namespace closim::inline routing
