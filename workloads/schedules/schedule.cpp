#include "workloads/schedules/schedule.hpp"

#include <array>

#include "workloads/schedules/dualpipe.hpp"
#include "workloads/schedules/dualpipe_v.hpp"
#include "workloads/schedules/one_f_one_b.hpp"
#include "workloads/schedules/zero_bubble.hpp"

namespace closim::inline schedules {

std::span<const Schedule> all_schedules() {
  static constexpr std::array<Schedule, 4> table = {{
      {"1f1b", one_f_one_b_passes, round_robin_stage, 0, 0, false, 1, false},
      {"zero_bubble", zero_bubble_passes, round_robin_stage},
      {"dualpipe", dualpipe_passes, dualpipe_stage, 1, 2, true, 2},
      {"dualpipe_v", dualpipe_v_passes, dualpipe_v_stage, 2, 2, true},
  }};
  return table;
}

}  // namespace closim::inline schedules
