#include "workloads/schedules/dualpipe_v.hpp"

#include <algorithm>

#include "workloads/schedules/dualpipe.hpp"

namespace closim::inline schedules {

std::vector<Pass> dualpipe_v_passes(const Pipeline& pipeline, std::uint32_t stage) {
  return dualpipe_order({stage, pipeline.chunks, pipeline.microbatches, {0, 0}});
}

std::uint32_t dualpipe_v_stage(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t /*microbatch*/) {
  return std::min(chunk, pipeline.chunks - 1 - chunk);
}

}  // namespace closim::inline schedules
