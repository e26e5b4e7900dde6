// SimAI's workload text, as AICB writes it: the layers of one GPU, which every GPU runs.
#pragma once

#include "workloads/traces/trace.hpp"

namespace closim {

Trace read_aicb(const TraceRequest& request);

}  // namespace closim
