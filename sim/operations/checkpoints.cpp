#include "sim/operations/checkpoints.hpp"

namespace closim::inline operations {
namespace {

// Weights in 16 bits, and in 32 bits a master copy and Adam's two moments, as in MLPerf Storage.
constexpr std::int64_t bytes_per_parameter = 14;
// Estimates: from a GPU to its host's memory over PCIe, and to notice a failure and launch the job again.
constexpr double copy_bytes_per_second = 25e9;
constexpr Duration usual_relaunch = Duration::from_seconds(300);

Bytes checkpoint_size(const JobSpec& job) {
  return Bytes{std::llround(std::min(job.work->parameters, 1e18))}.times(bytes_per_parameter);
}

}  // namespace

CheckpointCycle plan_checkpoints(const CheckpointSpec& spec, const CheckpointedJob& job, Duration duration) {
  CheckpointCycle cycle{spec.size.value_or(checkpoint_size(job.spec))};
  // Every host moves an equal part.
  const auto transfer = [&](BitRate StorageSpec::*rate) {
    if (!spec.storage) return Duration{};
    const StorageSpec& storage = *spec.storage;
    return Duration::from_seconds(cycle.size.real() / std::min((storage.*rate).bytes_per_second(),
                                                               job.hosts * storage.host.bytes_per_second()));
  };
  const Duration write = transfer(&StorageSpec::write);
  const Duration read = transfer(&StorageSpec::read);
  const Duration copy = Duration::from_seconds(cycle.size.real() / job.spec.ranks() / copy_bytes_per_second);
  cycle.stall = spec.stall.value_or(spec.overlap ? copy : write);
  cycle.lag = spec.overlap ? write : Duration{};
  cycle.restart = std::max(spec.restart.value_or(usual_relaunch + read), read);

  // Young and Daly's: the square root of twice the stall times the mean time between interruptions.
  const Duration best =
      job.interruptions_per_second > 0
          ? Duration::from_seconds(std::sqrt(2 * cycle.stall.seconds() / job.interruptions_per_second))
          : duration;
  // One checkpoint must be written before the next is taken.
  const Duration interval = std::max(spec.interval.value_or(std::max(best, job.step)), cycle.lag);
  cycle.interval = std::clamp(interval, Duration{1}, duration);
  return cycle;
}

}  // namespace closim::inline operations
