#include "sim/packet/dcqcn.hpp"

#include <algorithm>
#include <cmath>

namespace closim {
namespace {

constexpr double gain = 1.0 / 256;

}  // namespace

void Dcqcn::increase() {
  if (++steps_ > preset_.recovery_steps) {
    const DcqcnPreset::Scaled& step =
        steps_ == preset_.recovery_steps + 1 ? preset_.additive_mbps : preset_.hyper_mbps;
    target_ = std::min(target_ + step.at(line_ / 1e9) * 1e6, line_);
  }
  rate_ = (rate_ + target_) / 2;
}

void Dcqcn::catch_up(Time now) {
  if (!started_) return;
  if (now >= alpha_due_) {
    const std::int64_t quiet = (now - alpha_due_).value / preset_.alpha_period.value;
    alpha_ = ((1 - gain) * alpha_ + (notified_ ? gain : 0)) * std::pow(1 - gain, quiet);
    alpha_due_ += preset_.alpha_period * (quiet + 1);
    notified_ = false;
  }
  for (; increase_due_ <= now && rate_ < line_; increase_due_ += preset_.increase_period) increase();
}

void Dcqcn::notify(Time now) {
  if (!started_) alpha_due_ = increase_due_ = now + preset_.alpha_period;
  started_ = true;
  catch_up(now);
  notified_ = true;
  if (now < next_cut_) return;
  if (preset_.cut_resets_target || steps_ > 0) target_ = rate_;
  rate_ = std::max(rate_ * (1 - alpha_ / 2), std::min(preset_.floor_mbps * 1e6, line_));
  next_cut_ = now + preset_.cut_gap;
  increase_due_ = now + preset_.increase_period;
  bytes_ = steps_ = 0;
}

Time Dcqcn::spend(Time now, std::uint32_t bytes) {
  catch_up(now);
  if (started_ && preset_.byte_counter > 0 && (bytes_ += bytes) >= preset_.byte_counter) {
    bytes_ = 0;
    increase();
  }
  return Time::from_seconds(bytes * 8 / rate_);
}

}  // namespace closim
