// MLCommons Chakra execution traces: a graph of computes, messages and collectives for each rank.
#pragma once

#include "workloads/traces/trace.hpp"

namespace closim {

Trace read_chakra(const TraceRequest& request);

}  // namespace closim
