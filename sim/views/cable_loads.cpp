#include "sim/views/cable_loads.hpp"

#include "sim/flow/flow_engine.hpp"
#include "sim/run/run.hpp"

namespace closim::inline views {

CableLoads::CableLoads(const Views& views)
    : CableLoads(views, views.loads ? &*views.loads : nullptr, views.start,
                 views.loads ? views.span : Time::horizon()) {
  classes_ = views.loads ? views.loads->classes.count() : 0;
}

CableLoads::CableLoads(const Views& views, const LinkLoads& by_interval, std::uint32_t interval)
    : CableLoads(views, &by_interval, by_interval.intervals.value().begin_of(interval),
                 by_interval.intervals.value().length) {
  first_class_ = interval;
}

CableLoads::CableLoads(const Views& views, const LinkLoads* loads, Time start, Time span)
    : fabric_(views.cluster.fabric()),
      loads_(loads),
      span_(std::max(span, Time{1})),
      lowest_(views.cluster.faults().lowest_health(start, start + span_)),
      lasting_(views.cluster.faults().lasting_health(start, start + span_)) {}

double CableLoads::utilization(LinkId link) const {
  if (loads_ == nullptr) return 0;
  const std::span<const double> bytes = loads_->by_class(link).subspan(first_class_, classes_);
  return utilization_of(std::accumulate(bytes.begin(), bytes.end(), 0.0),
                        fabric_.type(link).speed.bytes_per_second(), span_);
}

double CableLoads::fullness(LinkId link) const {
  const double share = lasting_health(cable_of(link));
  return share > 0 ? std::min(utilization(link) / share, 1.0) : utilization(link);
}

ViewLoad CableLoads::of(CableId cable) const {
  const double share = lowest_health(cable);
  return {.cables = 1,
          .down = share == 0 ? 1U : 0U,
          .slowed = share > 0 && share < 1 ? 1U : 0U,
          .gbps = fabric_.type(up_link(cable)).speed.gbps(),
          .highest = fullness(busier_link(cable))};
}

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
