// What months of failures, checkpoints and restarts leave of training. docs/studies.md defines the terms.
#pragma once

#include "base/fields.hpp"
#include "base/spread.hpp"

namespace closim::inline analysis {

// What can fail. A flap is a link that goes down and soon comes back by itself.
enum class PartKind : std::uint8_t { host, link, transceiver, network_switch, flap };
inline constexpr std::array part_kinds = {PartKind::host, PartKind::link, PartKind::transceiver,
                                          PartKind::network_switch, PartKind::flap};
constexpr std::array<std::string_view, 5> part_kind_names = {"host", "link", "transceiver", "switch", "flap"};

constexpr std::string_view name_of(PartKind kind) {
  return part_kind_names.at(static_cast<std::size_t>(kind));
}

// Where time goes.
enum class TimeUse : std::uint8_t { useful, checkpoint, restart, rework, degraded, waiting };
constexpr std::array<std::string_view, 6> time_use_names = {"useful", "checkpoint", "restart",
                                                            "rework", "degraded",   "waiting"};

using PerPartKind = PerEnum<PartKind, part_kind_names.size()>;
using PerTimeUse = PerEnum<TimeUse, time_use_names.size()>;

template <std::size_t Count>
double sum_of(const std::array<double, Count>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

inline double useful_share(const PerTimeUse& seconds) {
  return sum_of(seconds) > 0 ? seconds[TimeUse::useful] / sum_of(seconds) : 0;
}

// The seconds add up to the duration, and so do those of `by_slice`.
struct TimeAccount {
  PerTimeUse seconds = {};
  PerPartKind lost_s = {};                // all but the checkpoints
  std::vector<PerTimeUse> by_slice = {};  // equal slices of the duration
};

// Its counts and times are means over the seeds, as are those of the whole.
struct JobGoodput {
  std::string name;
  double ratio = 0;
  double interruptions = 0;
  double tokens = 0;
  double checkpoint_bytes = 0;
  double checkpoint_interval_s = 0;
  double checkpoint_stall_s = 0;
  double restart_s = 0;

  CLOSIM_FIELDS(name, ratio, whole(interruptions), whole(tokens), checkpoint_interval_s, checkpoint_stall_s,
                checkpoint_bytes, named("restart_time_s", restart_s))
};

struct GoodputRemedy {
  std::string_view name;  // spares, interval, storage, restart time or planes
  std::string change;
  std::vector<std::string> settings;  // as --set takes them; none if the ratio is only an upper bound
  double ratio = 0;

  CLOSIM_FIELDS(named("remedy", name), change, named("set", settings), ratio)
};

struct Goodput {
  double duration_s = 0;
  std::vector<double> ratios;  // by seed
  double ratio = 0;
  // If parts failed twice as often, and half as often. None if all failures come from a file.
  std::optional<std::pair<double, double>> range;
  // Of the jobs that count, each weighted by its GPUs. The slices are those of the first seed.
  TimeAccount time;
  PerPartKind failures = {};
  PerPartKind interruptions = {};
  double tokens = 0;
  double failed_hosts = 0;  // each counted once
  double mean_hosts_down = 0;
  double most_hosts_down = 0;
  std::optional<std::uint32_t> spare_hosts;  // none if they are unlimited
  std::uint32_t added_hosts = 0;             // by which the fabric grew to hold them
  std::uint64_t states = 0;                  // the degraded states that the fabric went through
  std::uint32_t timed_states = 0;
  double reuse_error =
      0;  // the standard error that the other states' times add to the ratio, as a share of it
  std::vector<JobGoodput> jobs;         // those that count
  std::vector<GoodputRemedy> remedies;  // the largest gain first

  [[nodiscard]] Spread spread() const { return ratios.empty() ? Spread() : Spread(ratios); }

  CLOSIM_FIELDS(needed(ratio), named("ratio_deviation", spread().deviation),
                named("ratio_least", spread().least), named("ratio_most", spread().most), ratios,
                needed(duration_s), named("useful_s", time.seconds[TimeUse::useful]),
                named("lost", seconds_by_name(std::span(time_use_names).subspan(1), time.seconds.data() + 1),
                      FieldRule::needed),
                named("interruptions", sum_of(interruptions), FieldRule::whole),
                named("failures", sum_of(failures), FieldRule::whole), whole(tokens), whole(failed_hosts),
                mean_hosts_down, whole(most_hosts_down), or_null(spare_hosts), added_hosts, states,
                timed_states, reuse_error, std::as_const(remedies), std::as_const(jobs))
};

}  // namespace closim::inline analysis
