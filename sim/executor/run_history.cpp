#include "sim/executor/run_history.hpp"

namespace closim::inline executor {

void RunHistory::double_interval() {
  interval_ = interval_ * 2;
  for (std::array<double, intervals>& tier : bytes_) {
    for (std::size_t i = 0; i < intervals; ++i)
      tier[i] = 2 * i < intervals ? tier[2 * i] + tier[2 * i + 1] : 0;
  }
}

void RunHistory::carry(std::size_t tier, Time from, Time to, double bytes_per_second) {
  from -= start_;
  to -= start_;
  while (to > interval_ * intervals) double_interval();
  for (std::int64_t index = from.value / interval_.value; from < to; ++index) {
    const Time end = std::min(to, interval_ * (index + 1));
    bytes_[tier][static_cast<std::size_t>(index)] += bytes_per_second * (end - from).seconds();
    from = end;
  }
}

void RunHistory::complete(Purpose purpose, Time duration, std::uint64_t transfers) {
  constexpr int kept_bits = 8;
  const int dropped =
      std::max(64 - std::countl_zero(static_cast<std::uint64_t>(duration.value)) - kept_bits, 0);
  durations_[purpose][Time{duration.value >> dropped << dropped}] += transfers;
}

void RunHistory::add(RunHistory other) {
  while (interval_ != other.interval_) (interval_ < other.interval_ ? *this : other).double_interval();
  for (std::size_t tier = 0; tier < bytes_.size(); ++tier) {
    for (std::size_t i = 0; i < intervals; ++i) bytes_[tier][i] += other.bytes_[tier][i];
  }
  for (const auto& [purpose, durations] : other.durations_) {
    for (const auto& [duration, count] : durations) durations_[purpose][duration] += count;
  }
}

}  // namespace closim::inline executor
