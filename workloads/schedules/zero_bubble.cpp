// ZB1P, also called ZB-H1 (Qi et al., arXiv:2401.10241): 1F1B in which stage s runs each weight gradient s
// backward passes late. Input gradients then reach the first stage sooner, and the late work fills the wait.

#include "workloads/schedules/schedule.hpp"

namespace closim::inline schedules {

std::vector<Pass> zero_bubble_passes(const Pipeline& pipeline, std::uint32_t stage) {
  std::vector<Pass> passes;
  std::deque<Pass> deferred;
  for (const Pass& pass : one_f_one_b_passes(pipeline, stage)) {
    passes.push_back(pass);
    if (pass.kind == PassKind::forward) continue;
    passes.back().kind = PassKind::input_gradient;
    deferred.push_back({PassKind::weight_gradient, pass.microbatch, pass.chunk});
    if (deferred.size() <= stage) continue;
    passes.push_back(deferred.front());
    deferred.pop_front();
  }
  passes.insert(passes.end(), deferred.begin(), deferred.end());
  return passes;
}

}  // namespace closim::inline schedules
