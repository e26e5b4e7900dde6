// Follows one job through a history, and says where each second went.
#include "sim/operations/checkpoints.hpp"

namespace closim::inline operations {
namespace {

constexpr std::int64_t slices = 90;

class Accountant {
 public:
  Accountant(const History& history, JobId job, std::span<const double> speeds, const CheckpointCycle& cycle,
             Duration duration)
      : periods_(history.periods),
        stalls_(history.jobs[job].stalls),
        speeds_(speeds),
        cycle_(cycle),
        end_(duration),
        slice_{divide_up(duration.value, slices)} {
    CLOSIM_ASSERT(speeds.size() == periods_.size());
    account_.by_slice.resize(slices);
  }

  // The job trains from `start` until an interruption, which loses what no checkpoint has saved, or until the
  // end.
  void train(Duration start, const Interruption* stop) {
    const Duration until = stop != nullptr ? stop->at : end_;
    if (start >= until) return;
    const Duration saved = stop != nullptr ? start + cycle_.saved_within(until - start) : until;
    const auto training = [&](Duration from, Duration to) {
      return (cycle_.training_within(to - start) - cycle_.training_within(from - start)).seconds();
    };
    for_each_slice(start, until, [&](PerTimeUse& slice, Duration from, Duration to) {
      slice[TimeUse::checkpoint] += (to - from).seconds() - training(from, to);
    });
    for_each_slice(start, saved, [&](PerTimeUse& slice, Duration from, Duration to) {
      while (from < to) {
        const Duration next = std::min(to, move_to(from));
        progress(slice, from, training(from, next));
        from = next;
      }
    });
    for_each_slice(saved, until, [&](PerTimeUse& slice, Duration from, Duration to) {
      lose(slice, TimeUse::rework, stop->cause, training(from, to));
    });
  }

  void idle(Duration start, Duration until, TimeUse use, PartKind cause) {
    for_each_slice(start, until, [&](PerTimeUse& slice, Duration from, Duration to) {
      lose(slice, use, cause, (to - from).seconds());
    });
  }

  TimeAccount finish() {
    for (const PerTimeUse& slice : account_.by_slice) account_.seconds.add(slice, 1);
    return account_;
  }

 private:
  template <class Visit>
  void for_each_slice(Duration from, Duration to, const Visit& visit) {
    for (to = std::min(to, end_); from < to;) {
      const std::int64_t index = from.value / slice_.value;
      const Duration next = std::min(to, slice_ * (index + 1));
      visit(account_.by_slice[static_cast<std::size_t>(index)], from, next);
      from = next;
    }
  }

  // Finds the period and the stall of a time, which never goes back, and returns when either next changes.
  Duration move_to(Duration time) {
    while (period_ + 1 < periods_.size() && periods_[period_ + 1].from <= time) ++period_;
    while (!stalls_.empty() && stalls_.front().until <= time) stalls_ = stalls_.subspan(1);
    const Duration next_period = period_ + 1 < periods_.size() ? periods_[period_ + 1].from : end_;
    if (stalls_.empty()) return next_period;
    return std::min(next_period, stalls_.front().from <= time ? stalls_.front().until : stalls_.front().from);
  }

  void progress(PerTimeUse& slice, Duration time, double seconds) {
    if (!stalls_.empty() && stalls_.front().from <= time)
      return lose(slice, TimeUse::degraded, stalls_.front().cause, seconds);
    const double useful = seconds * speeds_[period_];
    slice[TimeUse::useful] += useful;
    slice[TimeUse::degraded] += seconds - useful;
    for (const PartKind kind : part_kinds)
      account_.lost_s[kind] += (seconds - useful) * double{periods_[period_].blame[kind]};
  }

  void lose(PerTimeUse& slice, TimeUse use, PartKind cause, double seconds) {
    slice[use] += seconds;
    account_.lost_s[cause] += seconds;
  }

  std::span<const Period> periods_;
  std::size_t period_ = 0;
  std::span<const JobStall> stalls_;  // those that have not ended
  std::span<const double> speeds_;
  const CheckpointCycle& cycle_;
  Duration end_;
  Duration slice_;
  TimeAccount account_;
};

}  // namespace

TimeAccount account_time(const History& history, JobId job, std::span<const double> speeds,
                         const CheckpointCycle& cycle, Duration duration) {
  Accountant accountant(history, job, speeds, cycle, duration);
  const std::vector<Interruption>& stops = history.jobs[job].interruptions;
  Duration start;
  for (std::size_t i = 0; i < stops.size(); ++i) {
    const Interruption& stop = stops[i];
    accountant.train(start, &stop);
    accountant.idle(stop.at, stop.ready, TimeUse::waiting, stop.cause);
    start = stop.ready + cycle.restart;
    accountant.idle(stop.ready, i + 1 < stops.size() ? std::min(start, stops[i + 1].at) : start,
                    TimeUse::restart, stop.cause);
  }
  accountant.train(start, nullptr);
  return accountant.finish();
}

}  // namespace closim::inline operations
