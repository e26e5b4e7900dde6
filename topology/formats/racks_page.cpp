// Each rack's front, power and cables, as a page with no scripts. Two racks of 48 units print on a sheet of
// A4 or Letter.
#include <boost/property_tree/detail/xml_parser_utils.hpp>

#include "base/format.hpp"
#include "topology/formats/exports.hpp"
#include "topology/formats/rack_front.hpp"

namespace closim::inline formats {
namespace {

constexpr std::string_view page_head = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Rack elevations</title>
<style>
@page { margin: 10mm }
body { font: 11px sans-serif; max-width: 700px; margin: auto; print-color-adjust: exact }
h1, h2, p { margin: 0 0 3px; font-size: 11px }
h1, b { font-size: 13px }
h2 { grid-column: 1 / 3; font-weight: normal }
b { margin-right: 1em }
section { display: grid; grid-template-columns: 330px 1fr; gap: 0 14px; align-items: start; padding-top: 8px; break-inside: avoid }
@media screen { section { content-visibility: auto; contain-intrinsic-size: auto 460px } }
ol { margin: 0; padding: 0; border: 1px solid; font-size: 8px; line-height: 9px }
li { display: grid; grid-template-columns: 36px 1fr auto; align-items: center; padding: 0 3px; height: calc(9px * min(var(--u), 48)) }
li[class] { box-shadow: inset 0 0 0 .5px #777 }
li span { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.switch { background: #cfe2f7 } .host { background: #dcefd6 } .storage { background: #e6dcf2 } .panel { background: #fbefc4 }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: 2px 6px 2px 0; border-bottom: 1px solid #ccc; white-space: nowrap }
td[colspan] { white-space: normal; color: #444 }
tr:has(+ tr > [colspan]) td { border: 0 }
</style>
)";

constexpr std::size_t most_racks_named = 24;

std::string as_html(const std::string& text) {
  return boost::property_tree::xml_parser::encode_char_entities(text);
}

std::string range_text(std::uint32_t first, std::uint32_t last) {
  return first == last ? format_count(first) : fmt::format("{}-{}", format_count(first), format_count(last));
}

std::string shelf_html(const Shelf& shelf) {
  if (shelf.kind.empty()) return fmt::format(R"(<li style="--u:{}"></li>)", shelf.units);
  return fmt::format(R"(<li class="{}" style="--u:{}"><span>U{}</span><span>{}</span>{}</li>)", shelf.kind,
                     shelf.units, range_text(shelf.first_unit, shelf.first_unit + shelf.units - 1),
                     as_html(shelf.text), shelf.watts > 0 ? format_power(shelf.watts) : "");
}

std::string cables_of(const Elevation& rack, const FloorPlan& floor) {
  constexpr std::array ways = {"In the rack", "Direct", "In trunks"};
  std::string html = "<tr><th>Cables<th>Medium<th>Links<th>Length";
  for (const auto& [kind, links] : rack.links) {
    html += fmt::format("<tr><td>{}<td>{}<td>{}<td>{} m", ways.at(static_cast<std::size_t>(kind.first)),
                        kind.second->name, format_count(links.count),
                        range_text(links.shortest_m, links.longest_m));
    std::vector<std::string> names;
    for (const RackId far : links.far_racks) {
      if (names.size() < most_racks_named) names.push_back(floor.name(far));
    }
    if (names.size() < links.far_racks.size())
      names.push_back(fmt::format("and {} more", format_count(links.far_racks.size() - names.size())));
    if (!names.empty()) html += fmt::format("<tr><td colspan=4>to {}", fmt::join(names, ", "));
  }
  if (rack.overhead_panels > 0)
    html += fmt::format("<tr><td colspan=4>{} in the tray above the rack",
                        format_count(rack.overhead_panels, "patch panel"));
  return html;
}

}  // namespace

void write_racks(const ExportInput& input, const TextSink& write) {
  const IdVector<RackId, Elevation> racks = elevations(input.topology, input.spec);
  write(page_head);
  write(
      fmt::format("<h1>Rack elevations</h1><p>The {} of the compute fabric, from the front. A switch's power "
                  "includes the most that its optics can draw.</p>\n",
                  format_count(racks.size(), "rack")));
  for (const RackId id : racks.ids()) {
    const Elevation& rack = racks[id];
    std::string front;
    for (const Shelf& shelf : front_of(rack, input.topology, input.spec.floor)) front += shelf_html(shelf);
    write(fmt::format("<section><h2><b>{}</b> {}</h2><ol>{}</ol><table>{}</table></section>\n",
                      input.topology.floor.name(id), use_of(rack, input.spec.floor), front,
                      cables_of(rack, input.topology.floor)));
  }
}

}  // namespace closim::inline formats
