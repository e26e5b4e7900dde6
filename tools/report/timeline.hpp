// The jobs' timelines in Chrome's trace event format, which Perfetto opens.
#pragma once

#include "base/text_sink.hpp"
#include "sim/analysis/result.hpp"

namespace closim::inline report {

void write_timeline(const Result& result, const TextSink& write);

}  // namespace closim::inline report
