// How far long work has come. Any thread may update it while another reads it.
#pragma once

#include <mutex>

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

}  // namespace closim::inline report
