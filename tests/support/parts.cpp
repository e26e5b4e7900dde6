#include "support/parts.hpp"

#include "sim/analysis/summaries.hpp"
#include "support/catch.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {

Counts per_tier(const FabricSummary& fabric, std::uint64_t TierSummary::*part) {
  Counts counts;
  for (const TierSummary& tier : fabric.tiers) counts.push_back(tier.*part);
  return counts;
}

FabricSummary built(const std::string& fabric, const std::string& network) {
  Scenario scenario = read("fabric: {" + fabric + "}\nnetwork: {" + network + "}");
  return summarize_fabric(build_topology(scenario.fabric, scenario.warnings), scenario.fabric,
                          scenario.warnings);
}

const BillLine& line_of(const Bill& bill, const std::string& network, const std::string& kind) {
  const auto line = std::ranges::find_if(
      bill.lines, [&](const BillLine& one) { return one.network == network && one.kind == kind; });
  REQUIRE(line != bill.lines.end());
  return *line;
}

}  // namespace closim::tests
