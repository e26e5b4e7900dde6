// ibdiagnet and OpenSM write a line for each cable, with both its ends in braces and every number in hex.
#include "topology/import/dump_readers.hpp"
#include "topology/import/link_speeds.hpp"

namespace closim::inline imports {
namespace {

// { SW Ports:24 SystemGUID:.. NodeGUID:.. PortGUID:.. VenID:.. DevID:.. Rev:.. {leaf0} LID:0002 PN:14 }
DumpBuilder::CableEnd read_braces(DumpScanner& in) {
  DumpBuilder::CableEnd end;
  in.need_past("{");
  end.node.is_switch = in.take("SW");
  end.node.is_router = in.take("RT");
  in.need_past("Ports:");
  end.node.ports =
      static_cast<std::uint16_t>(std::min(in.need(in.take_number(16), "a number of ports"), most_node_ports));
  for (const auto& [label, guid] : {std::pair("SystemGUID:", &end.node.system),
                                    {"NodeGUID:", &end.node.guid},
                                    {"PortGUID:", &end.guid}}) {
    in.need_past(label);
    *guid = in.guid();
  }
  const std::string_view before_lid = in.rest().substr(0, in.rest().find("} LID:"));
  if (const std::size_t brace = before_lid.find('{'); brace < before_lid.find(" LID:"))
    end.node.description = trim(before_lid.substr(brace + 1));
  in.need_past(" LID:");
  end.lid = in.lid(16);
  in.need_past("PN:");
  end.port = in.port_number(most_node_ports, 16);
  in.need_past("}");
  return end;
}

}  // namespace

Dump read_subnet_list(std::string_view text, const std::string& source) {
  DumpBuilder builder(source);
  for (DumpScanner in(text, source); in.next_line();) {
    if (!in.rest().starts_with('{')) continue;
    const std::array ends = {read_braces(in), read_braces(in)};
    in.need_past("PHY=");
    const std::uint64_t lanes = in.take_number().value_or(0);
    in.need_past("LOG=");
    if (in.take("DWN")) continue;
    if (!in.take("ACT")) builder.mark_inactive(ends[0]);
    in.need_past("SPD=");
    builder.join(ends, link_speed(lanes, in.take_word()), in.line_number());
  }
  return std::move(builder).finish();
}

}  // namespace closim::inline imports
