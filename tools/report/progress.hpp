// How far long work has come, and the line that shows it.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/machine.hpp"

namespace closim::inline report {

class Progress {
 public:
  // `done` runs from 0 to 1 within each stage.
  void update(std::string_view stage, double done);

  [[nodiscard]] std::pair<std::string, double> stage_and_share() const;
  // "routing [#####     ] 50%, 4 s so far, about 4 s left"
  [[nodiscard]] std::string line(bool with_bar) const;

 private:
  Stopwatch watch_;
  mutable std::mutex mutex_;
  std::string stage_ = "building";
  double done_ = 0;
  double stage_began_ = 0;
};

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
