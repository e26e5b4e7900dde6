#include "tools/report/progress.hpp"

namespace closim::inline report {

void Progress::update(std::string_view stage, double done) {
  const std::lock_guard lock(mutex_);
  if (stage != stage_) {
    stage_ = stage;
    stage_began_ = watch_.seconds();
    done_ = 0;
  }
  done_ = std::clamp(done, done_, 1.0);
}

std::pair<std::string, double> Progress::stage_and_share() const {
  const std::lock_guard lock(mutex_);
  return {stage_, done_};
}

std::string Progress::line(bool with_bar) const {
  constexpr std::size_t width = 30;
  constexpr double enough_to_estimate = 0.05;
  const std::lock_guard lock(mutex_);
  const double now = watch_.seconds();
  const auto filled = static_cast<std::size_t>(done_ * width);
  std::string text = stage_;
  if (with_bar) text += fmt::format(" [{:<{}}]", std::string(filled, '#'), width);
  text += fmt::format(" {:.0f}%, {:.0f} s so far", 100 * done_, now);
  if (done_ > enough_to_estimate)
    text += fmt::format(", about {:.0f} s left", (now - stage_began_) * (1 - done_) / done_);
  return text;
}

}  // namespace closim::inline report
