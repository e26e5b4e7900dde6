// What the explorer says of flows.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/views/flow_index.hpp"
#include "tools/report/report.hpp"

namespace closim::inline pages {

// "host0/gpu1 > host9/gpu1"
std::string flow_name(const Fabric& fabric, const IndexedFlow& flow);

// The result must have its views. The first lists the first few of `flows`, which are those of one link.
Report flows_report(const Result& result, const FlowIndex& index, std::span<const PairFlowId> flows);
Report flow_report(const Result& result, const IndexedFlow& flow);

}  // namespace closim::inline pages
