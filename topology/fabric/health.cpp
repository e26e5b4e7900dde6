#include "topology/fabric/health.hpp"

#include "base/assert.hpp"

namespace closim::inline fabric {

double Health::faulty_share(CableId cable) const {
  return std::ranges::lower_bound(faulty_, cable, {}, &Faulty::cable)->share;
}

double Health::lost_gbps(const Fabric& fabric) const {
  double lost = 0;
  for (const auto& [cable, share] : faulty_) lost += fabric.type(up_link(cable)).speed.gbps() * (1 - share);
  return lost;
}

std::vector<CableId> Health::differences(const Health& other) const {
  std::vector<Faulty> unmatched;
  std::ranges::set_symmetric_difference(faulty_, other.faulty_, std::back_inserter(unmatched));
  std::vector<CableId> cables;
  for (const Faulty& faulty : unmatched) {
    if (cables.empty() || cables.back() != faulty.cable) cables.push_back(faulty.cable);
  }
  return cables;
}

void Health::limit(CableId cable, double share) {
  CLOSIM_ASSERT(faulty_.empty() || faulty_.back().cable <= cable);
  if (!is_faulty(cable)) {
    faulty_.push_back({cable, share});
    is_faulty_.resize(cable.value + 1);
    is_faulty_.back() = true;
  }
  faulty_.back().share = std::min(faulty_.back().share, share);
}

}  // namespace closim::inline fabric
