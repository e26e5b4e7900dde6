#include "workloads/schedules/schedule.hpp"

namespace closim::inline schedules {
namespace {

std::uint32_t round_robin_stage(const Pipeline& pipeline, std::uint32_t chunk, std::uint32_t /*microbatch*/) {
  return chunk % pipeline.stages;
}

}  // namespace

std::span<const Schedule> all_schedules() {
  static constexpr std::array<Schedule, 4> table = {{
      {.name = "1f1b", .passes = one_f_one_b_passes, .stage_of = round_robin_stage, .splits_backward = false},
      {"zero_bubble", zero_bubble_passes, round_robin_stage},
      {.name = "dualpipe",
       .passes = dualpipe_passes,
       .stage_of = dualpipe_stage,
       .chunks_per_stage = 1,
       .least_microbatches_per_stage = 2,
       .always_pairs = true,
       .directions = 2},
      {.name = "dualpipe_v",
       .passes = dualpipe_v_passes,
       .stage_of = dualpipe_v_stage,
       .chunks_per_stage = 2,
       .least_microbatches_per_stage = 2,
       .always_pairs = true},
  }};
  return table;
}

}  // namespace closim::inline schedules
