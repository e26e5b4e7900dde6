// The changes to `operations` that may raise goodput.
#pragma once

#include "sim/operations/checkpoints.hpp"

namespace closim::inline operations {

struct OperationsChange {
  GoodputRemedy remedy;  // with no ratio yet
  OperationsSpec spec;
  bool changes_failures = false;  // so the histories must be simulated again
};

// `cycle` is that of the first job that counts. `has_single_ports` says whether some GPU hangs on one link.
std::vector<OperationsChange> list_remedies(const OperationsSpec& spec, const CheckpointCycle& cycle,
                                            bool has_single_ports);

}  // namespace closim::inline operations
