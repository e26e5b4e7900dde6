#include "sim/packet/fair_rates.hpp"

namespace closim::packet {

// Each round settles the flows that get all they want, and those on a link that no other limit will relieve.
void FairRates::solve(std::span<Claim> claims, std::span<const double> capacities) {
  constexpr double nearly = 1 - 1e-9;
  links_.clear();
  for (const double capacity : capacities) links_.push_back({capacity});
  for (Claim& claim : claims) {
    claim.rate = 0;
    if (claim.demand > 0) open_.push_back({&claim});
  }
  while (!open_.empty()) {
    for (Link& link : links_) link.shares = 0;
    for (const Open& open : open_) {
      for (const LinkUse& use : open.claim->uses) links_[use.link].shares += use.weight * open.claim->share;
    }
    for (Link& link : links_) {
      if (link.shares > 0) {
        link.level = std::max(link.spare, 0.0) / link.shares;
        link.lowest = link.level;
      }
    }
    for (Open& open : open_) {
      open.level = open.claim->demand / open.claim->share;
      for (const LinkUse& use : open.claim->uses) open.level = std::min(open.level, links_[use.link].level);
      for (const LinkUse& use : open.claim->uses)
        links_[use.link].lowest = std::min(links_[use.link].lowest, open.level);
    }
    std::erase_if(open_, [this](const Open& open) {
      Claim& claim = *open.claim;
      bool settled = open.level >= claim.demand / claim.share;
      for (const LinkUse& use : claim.uses)
        settled = settled || links_[use.link].lowest >= links_[use.link].level * nearly;
      if (!settled) return false;
      claim.rate = std::min(open.level * claim.share, claim.demand);
      for (const LinkUse& use : claim.uses) links_[use.link].spare -= use.weight * claim.rate;
      return true;
    });
  }
}

}  // namespace closim::packet
