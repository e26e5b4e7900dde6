#include "workloads/schedules/zero_bubble.hpp"

#include <deque>

#include "workloads/schedules/one_f_one_b.hpp"

namespace closim::inline schedules {

std::vector<Pass> zero_bubble_passes(const Pipeline& pipeline, std::uint32_t stage) {
  std::vector<Pass> passes;
  std::deque<Pass> put_off;
  for (const Pass& pass : one_f_one_b_passes(pipeline, stage)) {
    passes.push_back(pass);
    if (pass.kind == PassKind::forward) continue;
    passes.back().kind = PassKind::input_gradient;
    put_off.push_back({PassKind::weight_gradient, pass.microbatch, pass.chunk});
    if (put_off.size() <= stage) continue;
    passes.push_back(put_off.front());
    put_off.pop_front();
  }
  passes.insert(passes.end(), put_off.begin(), put_off.end());
  return passes;
}

}  // namespace closim::inline schedules
