// A fabric's counts and its bill, with no routing and no bisection.
#pragma once

#include "sim/analysis/result.hpp"

namespace closim::tests {

using Counts = std::vector<std::uint64_t>;

// `fabric` is the inside of a flow mapping.
FabricSummary built(const std::string& fabric, const std::string& network = "");
Counts per_tier(const FabricSummary& fabric, std::uint64_t TierSummary::*part);
// The first of its kind.
const BillLine& line_of(const Bill& bill, const std::string& network, const std::string& kind);

}  // namespace closim::tests
