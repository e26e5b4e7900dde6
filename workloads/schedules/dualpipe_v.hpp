// DualPipeV (deepseek-ai/DualPipe): one half of DualPipe's stages. A microbatch goes out to the last stage
// and comes back to the first, so the model has two chunks for each stage and only one copy.
#pragma once

#include "workloads/schedules/schedule.hpp"

namespace closim::inline schedules {

std::vector<Pass> dualpipe_v_passes(const Pipeline& pipeline, std::uint32_t stage);
std::uint32_t dualpipe_v_stage(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t microbatch);

}  // namespace closim::inline schedules
