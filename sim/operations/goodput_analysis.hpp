// Takes jobs through months of failures, checkpoints and restarts, for several seeds. docs/models.md gives
// the method.
#pragma once

#include "sim/analysis/observer.hpp"
#include "sim/operations/fabric_use.hpp"
#include "sim/operations/operations_spec.hpp"

namespace closim::inline operations {

// Throws the InputErrors that analyze_goodput() would.
void check_operations(const Cluster& cluster, const RunSpec& jobs, const OperationsSpec& spec,
                      std::span<const PlacedJob> placed, Warnings& warnings);

// `use` and `result` are of a run of the same jobs on the same cluster. This adds the result's goodput and
// its warnings.
void analyze_goodput(const Cluster& cluster, const RunSpec& jobs, const OperationsSpec& spec, FabricUse use,
                     const Observer& observer, Result& result);

}  // namespace closim::inline operations
