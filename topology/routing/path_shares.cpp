#include "topology/routing/path_shares.hpp"

namespace closim::inline routing {
namespace {

// 0 for a cable up, and 1 for a lateral one.
std::size_t direction(const Fabric& fabric, const Cable& cable) { return fabric.is_lateral(cable) ? 1 : 0; }

// Of the cables from one switch in one of the two directions.
struct UplinkSums {
  double whole = 0;
  double live = 0;  // at their full speeds
  double left = 0;
  double slowest = 1;  // the least share of a live one
};

}  // namespace

// Adaptive routing fills every live cable. Even spraying sends each one as much, so all keep the slowest's
// pace.
PathShares::PathShares(const Router& router, const Health& health)
    : fabric_(router.fabric()), steps_(fabric_.switch_count()) {
  IdVector<NodeId, std::array<UplinkSums, 2>> switches(steps_.size());
  for (const CableId id : fabric_.switch_cables()) {
    const Cable& cable = fabric_.cables()[id];
    UplinkSums& sums = switches[cable.end[0]].at(direction(fabric_, cable));
    const double speed = fabric_.type(up_link(id)).speed.real();
    const double share = health.share(id);
    sums.whole += speed;
    if (!router.health().up(up_link(id))) continue;
    if (share == 0) steps_[fabric_.nodes()[cable.end[0]].block].at(direction(fabric_, cable)).drops = true;
    if (share > 0)
      sums = {sums.whole, sums.live + speed, sums.left + speed * share, std::min(sums.slowest, share)};
  }
  const bool adaptive = router.traits().spreading == Spreading::adaptive;
  for (const std::size_t lateral : {0U, 1U}) {
    IdVector<NodeId, double> whole(steps_.size());
    for (const NodeId id : switches.ids()) {
      const UplinkSums& sums = switches[id].at(lateral);
      const NodeId block = fabric_.nodes()[id].block;
      whole[block] += sums.whole;
      steps_[block].at(lateral).share += adaptive ? sums.left : sums.live * sums.slowest;
    }
    for (const NodeId id : whole.ids()) steps_[id].at(lateral).share /= std::max(whole[id], 1.0);
  }
}

const PathShares::Step& PathShares::step_of(LinkId link) const {
  const Cable& cable = fabric_.cables()[cable_of(link)];
  return steps_[fabric_.nodes()[cable.end[0]].block].at(direction(fabric_, cable));
}

double PathShares::of(std::span<const LinkId> path) const {
  double least = 1;
  for (const LinkId link : path)
    least = fabric_.is_host_link(link) ? least : std::min(least, step_of(link).share);
  return least;
}

bool PathShares::drops_on(std::span<const LinkId> path) const {
  return std::ranges::any_of(
      path, [this](LinkId link) { return !fabric_.is_host_link(link) && step_of(link).drops; });
}

}  // namespace closim::inline routing
