// DCQCN's rate control at the sender (Zhu et al., SIGCOMM 2015). Its timers are worked out when they are
// needed. docs/reference/network.md gives the presets' sources.

#include "sim/congestion/congestion_control.hpp"

namespace closim::inline congestion {
namespace {

constexpr double gain = 1.0 / 256;

// A figure that may grow with the port's speed.
struct Scaled {
  double fixed = 0;
  double per_gbps = 0;
  [[nodiscard]] double at(double gbps) const { return fixed + per_gbps * gbps; }
};

constexpr Time microseconds(std::int64_t count) { return Time::nanoseconds(1000 * count); }

// The defaults are those of the HPCC simulator.
struct Preset {
  Time alpha_period = microseconds(1);
  Time cut_gap = microseconds(4);
  Time increase_period = microseconds(300);
  double byte_counter = 0;  // 0 if there is none
  std::uint32_t recovery_steps = 1;
  bool cut_resets_target = false;
  Scaled additive_mbps = {.per_gbps = 0.2};
  Scaled hyper_mbps = {.per_gbps = 2};
  double floor_mbps = 1000;
  Scaled mark_from_bytes = {.per_gbps = 4000};
  Scaled mark_all_bytes = {.per_gbps = 16000};
  double mark_probability = 0.2;
};

constexpr Preset hpcc;
constexpr Preset paper{.alpha_period = microseconds(55),
                       .cut_gap = microseconds(50),
                       .increase_period = microseconds(55),
                       .byte_counter = 10e6,
                       .recovery_steps = 5,
                       .cut_resets_target = true,
                       .additive_mbps = {40},
                       .hyper_mbps = {200},
                       .floor_mbps = 100,
                       .mark_from_bytes = {5000},
                       .mark_all_bytes = {200000},
                       .mark_probability = 0.01};
constexpr Preset simai{.increase_period = microseconds(900),
                       .additive_mbps = {50},
                       .hyper_mbps = {100},
                       .floor_mbps = 100,
                       .mark_from_bytes = {.per_gbps = 2000},
                       .mark_all_bytes = {.per_gbps = 8000}};

class Dcqcn final : public CongestionControl {
 public:
  Dcqcn(const Preset& preset, BitRate line_rate)
      : preset_(preset), line_(line_rate.real()), rate_(line_), target_(line_) {}

  Time on_send(Time now, std::uint32_t bytes) override {
    catch_up(now);
    const bool counts_bytes = started_ && preset_.byte_counter > 0;
    if (counts_bytes) bytes_ += bytes;
    if (counts_bytes && bytes_ >= preset_.byte_counter) {
      bytes_ = 0;
      increase();
    }
    return Time::from_seconds(bytes * 8 / rate_);
  }

  void on_ack(const Feedback& feedback) override {
    if (!feedback.marked) return;
    const Time now = feedback.now;
    if (!started_) {
      started_ = true;
      alpha_due_ = now + preset_.alpha_period;
      increase_due_ = alpha_due_;
    }
    catch_up(now);
    notified_ = true;
    if (now < next_cut_) return;
    if (preset_.cut_resets_target || steps_ > 0) target_ = rate_;
    rate_ = std::max(rate_ * (1 - alpha_ / 2), std::min(preset_.floor_mbps * 1e6, line_));
    next_cut_ = now + preset_.cut_gap;
    increase_due_ = now + preset_.increase_period;
    bytes_ = 0;
    steps_ = 0;
  }

 private:
  void catch_up(Time now) {
    if (!started_) return;
    if (now >= alpha_due_) {
      const std::int64_t quiet = (now - alpha_due_).value / preset_.alpha_period.value;
      alpha_ = ((1 - gain) * alpha_ + (notified_ ? gain : 0)) * std::pow(1 - gain, quiet);
      alpha_due_ += preset_.alpha_period * (quiet + 1);
      notified_ = false;
    }
    for (; increase_due_ <= now && rate_ < line_; increase_due_ += preset_.increase_period) increase();
  }

  void increase() {
    ++steps_;
    if (steps_ > preset_.recovery_steps) {
      const Scaled& step = steps_ == preset_.recovery_steps + 1 ? preset_.additive_mbps : preset_.hyper_mbps;
      target_ = std::min(target_ + step.at(line_ / 1e9) * 1e6, line_);
    }
    rate_ = (rate_ + target_) / 2;
  }

  const Preset& preset_;
  double line_;
  double rate_;
  double target_;
  double alpha_ = 1;
  bool started_ = false;   // by the first notification
  bool notified_ = false;  // in this period of alpha
  Time alpha_due_;
  Time increase_due_;
  Time next_cut_;
  double bytes_ = 0;
  std::uint32_t steps_ = 0;  // since the last cut
};

template <const Preset& Settings>
constexpr CongestionScheme scheme(std::string_view name) {
  return {.name = name,
          .make = [](const PathProfile& path) -> std::unique_ptr<CongestionControl> {
            return std::make_unique<Dcqcn>(Settings, path.line_rate);
          },
          .marking = [](BitRate speed, Time /*fabric_round_trip*/) -> Marking {
            return {Settings.mark_from_bytes.at(speed.gbps()), Settings.mark_all_bytes.at(speed.gbps()),
                    Settings.mark_probability};
          },
          .cycle = Settings.increase_period*(Settings.recovery_steps + 1),
          .standstill = Settings.increase_period};
}

}  // namespace

constexpr CongestionScheme dcqcn_hpcc = scheme<hpcc>("dcqcn");
constexpr CongestionScheme dcqcn_paper = scheme<paper>("dcqcn-paper");
constexpr CongestionScheme dcqcn_simai = scheme<simai>("dcqcn-simai");

}  // namespace closim::inline congestion
