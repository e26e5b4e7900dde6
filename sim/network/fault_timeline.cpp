#include "sim/network/fault_timeline.hpp"

namespace closim::inline network {

FaultTimeline::FaultTimeline(const Cluster& cluster, Warnings& warnings)
    : cluster_(cluster),
      spec_(cluster.spec().network),
      warnings_(warnings),
      routes_(cluster.routes()),
      changes_(cluster.faults().changes()) {
  changes_.push_back(Time::never());
}

Time FaultTimeline::next_change() const {
  return routed_ + 1 == changes_.size()
             ? Time::never()
             : std::min(changes_[applied_], changes_[routed_] + spec_.reroute_delay);
}

Network FaultTimeline::advance() {
  const Time now = next_change();
  if (changes_[applied_] == now) ++applied_;
  if (changes_[routed_] + spec_.reroute_delay == now) reroute();
  return cluster_.network(routes_, now);
}

const Routes& FaultTimeline::routes_after(Time time) {
  while (changes_[routed_] <= time) reroute();
  return routes_;
}

// OpenSM keeps the entries that are still valid when a cable fails, and starts afresh when one comes up.
void FaultTimeline::reroute() {
  CLOSIM_ASSERT(routed_ + 1 < changes_.size());
  const Health health = cluster_.faults().health_at(changes_[routed_]);
  ++routed_;
  const Health& known = routes_.router->health();
  bool failed = false;
  bool repaired = false;
  for (const CableId cable : known.differences(health)) {
    const LinkId link = up_link(cable);
    failed = failed || (known.up(link) && !health.up(link));
    repaired = repaired || (!known.up(link) && health.up(link));
  }
  if (!failed && !repaired) return;
  routes_ = route(cluster_.topology(), spec_.routing, health, repaired ? nullptr : &routes_,
                  cluster_.spec().cancel);
  warnings_.add(routes_.warnings);
}

}  // namespace closim::inline network
