// ZB1P, also called ZB-H1 (Qi et al., arXiv:2401.10241): 1F1B in which stage s runs each weight gradient s
// backward passes late. Input gradients then reach the first stage sooner, and the late work fills the wait.
#pragma once

#include "workloads/schedules/schedule.hpp"

namespace closim::inline schedules {

std::vector<Pass> zero_bubble_passes(const Pipeline& pipeline, std::uint32_t stage);

}  // namespace closim::inline schedules
