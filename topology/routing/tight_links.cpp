#include "topology/routing/tight_links.hpp"

#include "base/assert.hpp"

namespace closim::inline routing {

void TightLinks::append_parts(const LeafCrossing& crossing, std::vector<LinkPools::Part>& parts) {
  if (tight_.empty()) return;
  const auto [from, to, amount] = crossing;
  trunks_.split(from, to, shares_);
  const auto add = [&](const Tight& tight, double share) {
    if (share > 0) parts.push_back({tight.link, crossing.amount * share / tight.live});
  };
  for (const bool upward : {true, false}) {
    const NodeId leaf = upward ? from : to;
    for (const Tight& tight : tight_[side_of(leaf, upward)]) add(tight, shares_[tight.trunk]);
    if (trunks_.in_one_pod(from, to)) continue;
    for (const Tight& tight : tight_[side_of(trunks_.above(leaf)[0].parent, upward)]) {
      trunks_.split(trunks_.above(from)[tight.place].parent, trunks_.above(to)[tight.place].parent,
                    spine_shares_);
      add(tight, shares_[tight.place] * spine_shares_[tight.trunk]);
    }
  }
}

bool TightLinks::add_overloaded(std::span<const LeafCrossing> rates,
                                const IdVector<LinkId, double>& capacities) {
  constexpr double full = 1 + 1e-9;
  const auto lower_of = [this](LinkId link) { return fabric_.cables()[cable_of(link)].end[0]; };
  tight_.resize(2 * std::size_t{trunks_.lower_switches().size()});
  std::vector<std::pair<double, LinkId>> fullest(tight_.size(), {full, {}});
  trunks_.spread(rates, [&](LinkId link, double load) {
    auto& most = fullest[side_of(lower_of(link), link == up_link(cable_of(link)))];
    if (load > most.first * capacities[link]) most = {load / capacities[link], link};
  });
  bool added = false;
  for (std::size_t side = 0; side < fullest.size(); ++side) {
    const LinkId link = fullest[side].second;
    if (!link.valid() || std::ranges::count(tight_[side], link, &Tight::link) > 0) continue;
    const NodeId lower = lower_of(link);
    const std::span<const Trunk> trunks = trunks_.above(lower);
    const auto trunk =
        std::ranges::find_if(trunks, [&](const Trunk& each) { return cable_of(link) < each.cables.last; });
    CLOSIM_ASSERT(trunk != trunks.end());
    tight_[side].push_back({.link = link,
                            .place = lower.value - fabric_.nodes()[lower].block.value,
                            .trunk = static_cast<std::uint32_t>(trunk - trunks.begin()),
                            .live = trunk->live});
    added = true;
  }
  return added;
}

}  // namespace closim::inline routing
