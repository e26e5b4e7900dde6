// Shows on standard error that a long run is alive: a bar on a terminal, and now and then a line in a log.
#pragma once

#include <condition_variable>
#include <thread>

#include "tools/report/progress.hpp"

namespace closim::inline report {

class ProgressBar {
 public:
  explicit ProgressBar(bool shown);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void update(std::string_view stage, double done) { progress_.update(stage, done); }
  [[nodiscard]] auto updater() {
    return [this](std::string_view stage, double done) { update(stage, done); };
  }

 private:
  // A thread of its own draws, so the clock moves even while one step takes long.
  void keep_drawing();

  Progress progress_;
  std::mutex mutex_;
  std::condition_variable stop_signal_;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace closim::inline report
