#include "sim/views/interval_loads.hpp"

#include "sim/flow/flow_engine.hpp"
#include "sim/run/run.hpp"

namespace closim::inline views {

Intervals intervals_of(const Views& views) {
  constexpr std::uint32_t count = 32;
  return {views.start, Time{std::max<std::int64_t>(divide_up<std::int64_t>(views.span.value, count), 1)},
          count};
}

LinkLoads count_by_interval(const Views& views, const RunSpec& spec, const CancelFlag& cancel,
                            const std::function<void(double done)>& on_progress) {
  const Cluster cluster = views.cluster.with_cancel(cancel);
  Warnings known;
  return run_pass(cluster, place_jobs(cluster, spec, known), flow::make_flow_engine,
                  {.link_loads = true, .intervals = intervals_of(views), .hooks = {on_progress, {}}})
      .loads.value();
}

}  // namespace closim::inline views
