#include "tools/report/progress.hpp"

#include <unistd.h>
#include <cstdio>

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

ProgressBar::ProgressBar(bool shown) {
  if (shown) thread_ = std::thread([this] { keep_drawing(); });
}

ProgressBar::~ProgressBar() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  stop_signal_.notify_one();
  thread_.join();
}

void ProgressBar::keep_drawing() {
  using std::chrono::milliseconds;
  // Blanks clear the line, so that a terminal that takes no escape codes can show it too.
  const std::string clear_line = fmt::format("\r{:79}\r", "");
  const bool terminal = isatty(STDERR_FILENO) != 0;
  bool drawn = false;
  std::unique_lock lock(mutex_);
  for (milliseconds wait{terminal ? 500 : 2000};
       !stop_signal_.wait_for(lock, wait, [this] { return stopped_; });
       wait = milliseconds{terminal ? 200 : 5000}) {
    std::fputs((terminal ? clear_line + progress_.line(true).substr(0, 79)
                         : "closim: " + progress_.line(false) + '\n')
                   .c_str(),
               stderr);
    drawn = true;
  }
  if (drawn && terminal) std::fputs(clear_line.c_str(), stderr);
}

}  // namespace closim::inline report
