#include "sim/analysis/link_meter.hpp"

namespace closim::inline analysis {

double bytes_on(LinkId link, const LinkLoads& loads) {
  const std::span<const double> parts = loads.by_class(link);
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

LinkMeter::LinkMeter(const RunRecord& pass, Time start, Time span)
    : fabric_(pass.cluster.fabric()),
      loads_(pass.loads.value()),
      span_(span),
      health_(pass.cluster.faults().mean_health(start, start + span)) {}

LinkLoad LinkMeter::load(LinkId link, double bytes) const {
  return {.link = link,
          .from = fabric_.name(fabric_.from(link)),
          .to = fabric_.name(fabric_.to(link)),
          .speed = BitRate{std::llround(health_.bits_per_second(fabric_, link))},
          .bytes = bytes,
          .utilization = utilization(link, bytes),
          .slowed = is_slowed(link)};
}

}  // namespace closim::inline analysis
