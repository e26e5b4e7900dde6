// InfiniBand's own congestion control. The port at the root of congestion marks packets (FECN), the receiver
// echoes the marks (BECN), and each echo moves the sender one entry up a table of delays between packets. A
// timer moves it back down. docs/reference/network.md gives the figures' sources.
#include "sim/congestion/congestion_control.hpp"

namespace closim::inline congestion {
namespace {

constexpr std::int64_t last_entry = 127;
constexpr Time timer = Time::nanoseconds(150L * 1024);
// Entry i waits this many times i squared of a packet's time on the wire.
constexpr double delay_per_square = 7.0 / (106 * 106) / 0.408;
// The most eager threshold, taken as a sixteenth of a lane's 128 KiB, and ten unmarked packets between marks.
constexpr double threshold_bytes = 8192;
constexpr double marked_share = 1.0 / 11;

class InfinibandCc final : public CongestionControl {
 public:
  explicit InfinibandCc(BitRate line_rate) : line_rate_(line_rate) {}

  Time on_send(Time now, std::uint32_t bytes) override {
    catch_up(now);
    const auto square = static_cast<double>(entry_ * entry_);
    return Time::from_seconds((1 + delay_per_square * square) * bytes / line_rate_.bytes_per_second());
  }

  void on_ack(const Feedback& feedback) override {
    if (!feedback.marked) return;
    catch_up(feedback.now);
    if (entry_ == 0) due_ = feedback.now + timer;
    entry_ = std::min(entry_ + 1, last_entry);
  }

 private:
  void catch_up(Time now) {
    for (; entry_ > 0 && due_ <= now; due_ += timer) --entry_;
  }

  BitRate line_rate_;
  std::int64_t entry_ = 0;
  Time due_;
};

}  // namespace

constexpr CongestionScheme infiniband_cc{
    .name = "infiniband",
    .make = [](const PathProfile& path) -> std::unique_ptr<CongestionControl> {
      return std::make_unique<InfinibandCc>(path.line_rate);
    },
    .marking = [](BitRate /*speed*/, Time /*fabric_round_trip*/) -> Marking {
      return {threshold_bytes, threshold_bytes, marked_share, marked_share};
    },
    .cycle = timer,
    .only_roots_mark = true};

}  // namespace closim::inline congestion
