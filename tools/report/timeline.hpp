// The jobs' timelines in Chrome's trace event format, which Perfetto opens.
#pragma once

#include "sim/results/result.hpp"
#include "topology/formats/text_sink.hpp"

namespace closim {

void write_timeline(const Result& result, const TextSink& write);

}  // namespace closim
