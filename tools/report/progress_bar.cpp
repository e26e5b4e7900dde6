#include "tools/report/progress_bar.hpp"

#include <unistd.h>

#include <cstdio>

namespace closim::inline report {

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
