#include "support/exports.hpp"

#include "support/scenarios.hpp"
#include "topology/formats/exports.hpp"

namespace closim::tests {

Exported export_as(std::string_view name, const std::string& yaml) {
  Scenario scenario = read(yaml);
  const Topology topology = build_topology(scenario.fabric, scenario.warnings);
  Exported exported;
  std::string* into = &exported.text;
  std::ranges::find(export_formats(), name, &ExportFormat::name)
      ->write({topology, scenario.fabric, scenario.network.routing, scenario.warnings,
               [&](const std::string& file) { into = &exported.files[file]; }},
              [&](std::string_view text) { *into += text; });
  return exported;
}

}  // namespace closim::tests
