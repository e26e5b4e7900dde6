// Linear forwarding tables as text: OpenSM's opensm-lfts.dump, and the output of ibroute and dump_fts.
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

}  // namespace closim::inline routing
