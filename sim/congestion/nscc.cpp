// NSCC, Ultra Ethernet's window at the sender. It follows both the queueing delay and ECN marks. The rules
// and their figures are those of the consortium's simulator (ultraethernet/uet-htsim at 40ccb05, uec.cpp).
#include "sim/congestion/congestion_control.hpp"

namespace closim::inline congestion {
namespace {

// The gains are given for 100 Gb/s and a round trip of 12 us, and grow with the bandwidth-delay product.
constexpr Time reference_round_trip = Time::nanoseconds(12'000);
constexpr double reference_bytes = 150'000;
constexpr double proportional_gain = 4;  // these three are in payloads
constexpr double fair_gain = 5;
constexpr double gain_per_round_trip = 0.15;
constexpr double fast_gain = 0.25;
constexpr double decrease_gain = 0.8;
constexpr double deepest_cut = 0.5;
constexpr double sample_weight = 0.0125;
constexpr double packets_per_increase = 8;
constexpr Time idle_path_delay = Time::nanoseconds(1000);
// Quick adapt acts on a trim or on this many times the target delay, if under this share of the largest
// window got through.
constexpr double quick_adapt_delay = 4;
constexpr double quick_adapt_share = 1.0 / 8;

class Nscc final : public CongestionControl {
 public:
  Nscc(const PathProfile& path, bool receiver_credits)
      : path_(path),
        receiver_credits_(receiver_credits),
        target_(path.fabric_round_trip.real() * (path.trimming ? 0.75 : 1)),
        scale_(path.bytes_in(path.round_trip) / reference_bytes),
        base_(path.round_trip),
        window_(largest_window()) {}

  [[nodiscard]] double window() const override { return window_; }

  void on_ack(const Feedback& feedback) override {
    const double delay = measure_delay(feedback);
    delivered_ += feedback.bytes;
    since_increase_ += feedback.bytes;
    to_ignore_ -= feedback.bytes;
    if (quick_adapt(feedback, feedback.marked, delay > quick_adapt_delay * target_)) return;
    if (!feedback.marked) {
      plan_increase(feedback.bytes, delay);
    } else if (delay >= target_) {
      decrease(feedback.now);
    }
    const bool round_trip_over = feedback.now - increased_at_ > path_.round_trip;
    if (!round_trip_over && since_increase_ <= packets_per_increase * path_.packet.real()) return;
    set_window(window_ + planned_ / window_ +
               (round_trip_over ? gain_per_round_trip * path_.payload.real() * scale_ : 0));
    if (round_trip_over) increased_at_ = feedback.now;
    clear_plan();
  }

  // A trim counts as the delay of a full queue. With credits, the receiver deals with its own port.
  void on_trim(const Feedback& feedback) override {
    base_ = std::min(base_, feedback.round_trip.value_or(base_));
    average_in(path_.fabric_round_trip.real());
    to_ignore_ -= feedback.bytes;
    trimmed_ = true;
    if (!quick_adapt(feedback, true, true) && !(receiver_credits_ && feedback.last_hop))
      set_window(window_ - feedback.bytes);
  }

  void on_timeout(std::uint32_t bytes) override { set_window(window_ - bytes); }

 private:
  [[nodiscard]] double largest_window() const { return path_.largest_window(base_); }
  void set_window(double bytes) { window_ = std::clamp(bytes, path_.packet.real(), largest_window()); }
  void clear_plan() {
    planned_ = 0;
    since_increase_ = 0;
  }
  void average_in(double delay) { mean_delay_ += sample_weight * (delay - mean_delay_); }

  // A long delay with no mark was met on one of many paths, so it says little of the others.
  double measure_delay(const Feedback& feedback) {
    if (!feedback.round_trip) return mean_delay_;
    base_ = std::min(base_, *feedback.round_trip);
    const double delay = (*feedback.round_trip - base_).real();
    average_in(!feedback.marked && delay > target_ ? base_.real() / 4 : delay);
    return delay;
  }

  // Under heavy congestion, the window drops at once to what got through in the last period. Returns whether
  // that deals with this feedback, as it does with bad news of the packets that were in flight then.
  bool quick_adapt(const Feedback& feedback, bool bad_news, bool severe) {
    bool dealt_with = bad_news && to_ignore_ > 0;
    if (!dealt_with && feedback.now > period_end_) {
      dealt_with =
          period_end_ > Time{} && (trimmed_ || severe) && delivered_ < quick_adapt_share * largest_window();
      if (dealt_with) {
        set_window(delivered_);
        to_ignore_ = feedback.in_flight;
        trimmed_ = false;
      }
      delivered_ = 0;
      period_end_ = feedback.now + base_ + Time::rounded(target_);
    }
    if (dealt_with) clear_plan();
    return dealt_with;
  }

  // Once a whole window has met no queue, the window grows at once.
  void plan_increase(double bytes, double delay) {
    const double gain = path_.payload.real() * scale_;
    if (delay >= target_) {
      planned_ += fair_gain * gain * bytes;
      return;
    }
    const bool idle_path = delay < idle_path_delay.real();
    unqueued_ = idle_path ? unqueued_ + bytes : 0;
    growing_fast_ = idle_path && (growing_fast_ || unqueued_ > window_);
    set_window(window_ + (growing_fast_ ? fast_gain * scale_ * bytes : 0));
    if (!growing_fast_)
      planned_ += proportional_gain * gain * bytes * (target_ - delay) / reference_round_trip.real();
  }

  void decrease(Time now) {
    growing_fast_ = false;
    unqueued_ = 0;
    if (mean_delay_ <= target_ || now - decreased_at_ <= base_) return;
    set_window(window_ * std::max(1 - decrease_gain * (mean_delay_ - target_) / mean_delay_, deepest_cut));
    decreased_at_ = now;
  }

  PathProfile path_;
  bool receiver_credits_;
  double target_;  // queueing delay, in picoseconds like the mean
  double scale_;
  Time base_;  // the shortest round trip seen
  double window_;
  double mean_delay_ = 0;

  double planned_ = 0;  // the next increase, times the window
  double since_increase_ = 0;
  Time increased_at_;
  Time decreased_at_;
  double unqueued_ = 0;  // bytes in a row
  bool growing_fast_ = false;

  bool trimmed_ = false;
  double delivered_ = 0;  // in this period
  double to_ignore_ = 0;
  Time period_end_;
};

template <bool ReceiverCredits>
std::unique_ptr<CongestionControl> make_nscc(const PathProfile& path) {
  return std::make_unique<Nscc>(path, ReceiverCredits);
}

Marking marking(BitRate port_speed, Time fabric_round_trip) {
  const double bandwidth_delay = port_speed.bytes_per_second() * fabric_round_trip.seconds();
  return {.from = 0.2 * bandwidth_delay, .all = 0.8 * bandwidth_delay, .probability = 1};
}

}  // namespace

constexpr CongestionScheme nscc{
    .name = "nscc", .for_ultra_ethernet = true, .make = make_nscc<false>, .marking = marking};
// With credits alone, marks only steer the choice of paths.
constexpr CongestionScheme rccc{
    .name = "rccc", .for_ultra_ethernet = true, .marking = marking, .receiver_credits = true};
constexpr CongestionScheme nscc_with_rccc{.name = "nscc-rccc",
                                          .for_ultra_ethernet = true,
                                          .make = make_nscc<true>,
                                          .marking = marking,
                                          .receiver_credits = true};

}  // namespace closim::inline congestion
