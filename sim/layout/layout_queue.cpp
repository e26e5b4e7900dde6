#include "sim/layout/layout_queue.hpp"

#include <queue>

namespace closim::inline layout {

LayoutQueue::LayoutQueue(const std::vector<BoundedLayout>& layouts) {
  for (const BoundedLayout& each : layouts) family_of(each.layout).layouts.push_back(each);
}

LayoutQueue::Family& LayoutQueue::family_of(const Layout& layout) {
  using enum LayoutKey;
  return families_[{layout[tp], layout[cp], layout[ep], layout[expert_tp], layout[expert_overlap],
                    layout[zero], layout[shard]}];
}

void LayoutQueue::center_on(const Layout& layout) {
  if (center_ == layout) return;
  center_ = layout;
  neighbors_.clear();
  for (const auto& [key, family] : families_) {
    for (const BoundedLayout& each : family.layouts) {
      const int distance = std::inner_product(layout.begin(), layout.end(), each.layout.begin(), 0,
                                              std::plus(), std::not_equal_to());
      if (distance <= 2) neighbors_.emplace_back(distance, each);
    }
  }
  std::ranges::sort(neighbors_);
}

// Those that differ in two keys are many, so they fill only half of a round.
std::vector<BoundedLayout> LayoutQueue::take_neighbors(std::size_t count, double limit_s) {
  std::vector<BoundedLayout> taken;
  for (; !neighbors_.empty() && taken.size() < (neighbors_.front().first < 2 ? count : count / 2);
       neighbors_.pop_front()) {
    const BoundedLayout& next = neighbors_.front().second;
    if (next.bound_s < limit_s && !family_of(next.layout).postponed && remove(next.layout))
      taken.push_back(next);
  }
  return taken;
}

// A family that has no sample yet gives one layout at a time.
std::vector<BoundedLayout> LayoutQueue::take(std::size_t count, double limit_s) {
  std::vector<BoundedLayout> taken = take_neighbors(count, limit_s);
  using Offer = std::tuple<bool, double, Layout, Family*>;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  const auto offer = [&](Family& family) {
    if (!family.layouts.empty() && family.layouts.front().bound_s < limit_s)
      offers.emplace(family.postponed, family.promise_s(), family.layouts.front().layout, &family);
  };
  for (auto& [key, family] : families_) offer(family);
  while (taken.size() < count && !offers.empty()) {
    Family& family = *std::get<Family*>(offers.top());
    offers.pop();
    taken.push_back(family.layouts.front());
    family.layouts.pop_front();
    if (family.samples > 0) offer(family);
  }
  return taken;
}

void LayoutQueue::learn(const BoundedLayout& taken, double bound_s) {
  Family& family = family_of(taken.layout);
  family.least_added_s =
      std::min(bound_s - taken.bound_s, family.samples > 0 ? family.least_added_s : bound_s);
  ++family.samples;
}

void LayoutQueue::postpone(const Layout& layout) {
  using enum LayoutKey;
  for (auto& [key, family] : families_) {
    if (family.layouts.empty()) continue;
    const Layout& next = family.layouts.front().layout;
    if (next[ep] == layout[ep] && next[expert_tp] == layout[expert_tp] && layout[ep] > 1)
      family.postponed = true;
  }
}

bool LayoutQueue::remove(const Layout& layout) {
  return std::erase_if(family_of(layout).layouts,
                       [&](const BoundedLayout& each) { return each.layout == layout; }) > 0;
}

std::vector<BoundedLayout> LayoutQueue::rest() const {
  std::vector<BoundedLayout> all;
  for (const auto& [key, family] : families_)
    all.insert(all.end(), family.layouts.begin(), family.layouts.end());
  return all;
}

}  // namespace closim::inline layout
