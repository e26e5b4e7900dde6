#include "topology/import/cable_list.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/csv.hpp"
#include "base/parse_units.hpp"
#include "base/problems.hpp"

namespace closim {
namespace {

// The first four come in pairs, for the ends a and b.
enum CableColumn : std::uint8_t {
  device_column = 0,
  port_column = 2,
  number_column = 4,
  kind_column = 6,
  gbps_column = 8,
  length_column
};

GraphFile::End read_end(CsvReader& csv, std::size_t side, GraphFile& graph) {
  const std::string_view name = csv.cell(device_column + side);
  if (name.empty())
    throw InputError(
        csv.where(device_column + side),
        fmt::format("this row has no {}_device; name what is at that end", side == 0 ? 'a' : 'b'));
  GraphFile::End end{graph.add_device(name, csv.where(device_column).line).first,
                     std::string(csv.cell(port_column + side))};
  if (const std::string_view number = csv.cell(number_column + side); !number.empty())
    end.number = std::min<std::uint64_t>(parse_count(number, csv.where(number_column + side)), ~0U);
  const std::string_view kind = csv.cell(kind_column + side);
  graph.set_kind(end.device, kind.empty() && end.port.starts_with("nic") ? "host" : kind,
                 csv.where(kind_column + side));
  return end;
}

}  // namespace

void read_cable_list(std::string_view text, GraphFile& graph) {
  CsvReader csv(text, graph.source, {"a_device", "b_device"},
                {"a_port", "b_port", "a_number", "b_number", "a_kind", "b_kind", "gbps", "length_m"});
  Problems problems;
  while (csv.next_row()) {
    problems.attempt([&] {
      GraphFile::Cable cable{{read_end(csv, 0, graph), read_end(csv, 1, graph)},
                             csv.where(device_column).line};
      GraphFile::set_speed(cable, csv.decimal_cell(gbps_column), csv.where(gbps_column));
      GraphFile::set_length(cable, csv.decimal_cell(length_column), csv.where(length_column));
      graph.cables.push_back(std::move(cable));
    });
  }
  problems.raise();
  graph.unused_columns = csv.unused_columns();
  // The export's other columns follow from those that were read.
  std::erase_if(graph.unused_columns, [](const std::string& quoted) {
    return find_name(
               std::string_view(quoted).substr(1, quoted.size() - 2),
               {"label", "tier", "a_rack", "b_rack", "medium", "bundle", "a_optics", "b_optics", "assembly"})
        .has_value();
  });
}

}  // namespace closim
