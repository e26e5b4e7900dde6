#include "sim/executor/execute.hpp"

#include "base/format.hpp"
#include "base/stopwatch.hpp"

namespace closim::inline executor {

void refuse_time_past_horizon(Time now) {
  if (now <= Time::horizon()) return;
  throw StuckError("the jobs run past the end of simulated time, " + format_time(Time::horizon()) +
                   "; make them smaller");
}

Execution execute(const EngineSetup& setup, EngineFactory make_engine, FaultTimeline* faults,
                  std::uint32_t watched_tp_groups) {
  const std::unique_ptr<Engine> engine = make_engine(setup);
  Executor executor(setup, *engine, watched_tp_groups);
  TimerQueue<JobId> stops;
  for (const PlacedJob& job : setup.jobs) stops.add(job.stop, job.id);
  const auto next_fault = [&] { return faults != nullptr ? faults->next_change() : Time::never(); };

  const Stopwatch watch;
  while (engine->advance(executor, std::min(stops.next(), next_fault()))) {
    if (const Time now = stops.next(); now <= next_fault()) {
      const JobId job = stops.pop();
      executor.cancel(job, now);
      engine->cancel(job);
    } else {
      engine->apply(faults->advance());
    }
  }
  executor.end_background(*engine);
  const double seconds = watch.seconds();
  Execution done{executor.job_ends(), engine->finish()};
  done.totals.events += executor.ops_done();
  done.seconds = seconds - done.totals.hook_seconds;
  return done;
}

}  // namespace closim::inline executor
