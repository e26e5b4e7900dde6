// Adds operations to a stage's program, and charges compute for the collectives that run beside it.
#pragma once

#include "workloads/program/program.hpp"

namespace closim::inline training {

using OpIds = std::vector<OpId>;

// A collective's kernels hold `share` of the GPU's multiprocessors (SMs) for as long as they run.
struct CommunicationSms {
  double share = 0;
  std::function<Time(const Op&)> time_alone;  // of a collective on an idle network
};

class OpWriter {
 public:
  explicit OpWriter(const CommunicationSms& sms) : sms_(sms) {}

  // All members of a group run the same collectives in the same order, so counting them gives their tags.
  OpId add(Op op, OpIds after) {
    if (op.kind == OpKind::collective) {
      op.tag = collectives_;
      ++collectives_;
    }
    if (op.kind == OpKind::compute) {
      const double lost = std::min(owed_, op.duration.real() * sms_.share / (1 - sms_.share));
      owed_ -= lost;
      if (lost > 0) op.duration = Time::rounded(op.duration.real() + lost);
    }
    std::ranges::sort(after);
    after.erase(std::unique(after.begin(), after.end()), after.end());
    return program_.add(op, after);
  }

  // The next computes lack those SMs for `stretch` times as long as `collective` takes alone.
  void hold_sms(const Op& collective, double stretch = 1) {
    if (sms_.share > 0) owed_ += sms_.share * stretch * sms_.time_alone(collective).real();
  }
  // What no compute has run beside by now costs none.
  void release_sms() { owed_ = 0; }

  Program take() && { return std::move(program_); }

 private:
  const CommunicationSms& sms_;
  Program program_;
  std::uint32_t collectives_ = 0;
  double owed_ = 0;  // picoseconds of the whole GPU
};

}  // namespace closim::inline training
