#include "sim/flow/dense_filling.hpp"

#include <algorithm>

namespace closim::flow {
namespace {

constexpr double rounding_margin = 1e-12;

}  // namespace

DenseFilling::DenseFilling(SharedLinks& links, Changes& changes)
    : links_(links), changes_(changes), states_(links.size()) {
  for (const LinkId id : links.ids()) {
    if (links[id].limited > 0) order_.push_back(id);
    for (const Member& member : links[id].members) {
      if (member.use != 0) continue;
      count_members(*member.variable);
      add_sums(*member.variable);
    }
  }
  std::ranges::stable_sort(order_, {}, [&](LinkId id) { return links[id].level; });
}

void DenseFilling::count_members(const Variable& variable) {
  for (const Use& use : variable.uses) {
    LinkState& state = states_[use.link];
    if (!std::exchange(state.listed, true)) used_.push_back(use.link);
    const double capacity = links_[use.link].capacity;
    state.empty = {capacity, state.empty.weight + use.weight, capacity * rounding_margin,
                   state.empty.rising + 1};
    links_[use.link].unrated = 0;
  }
}

// Any of its links will do as a first bottleneck, since one that fills earlier takes it over.
void DenseFilling::add(Variable& variable) {
  states_.resize(links_.size());
  count_members(variable);
  const Use& first = variable.uses.front();
  links_[first.link].become_bottleneck_of(variable, first.link, first.weight);
  add_sums(variable);
  order_.push_back(first.link);
  changes_.note(variable);
}

void DenseFilling::remove(const Variable& variable) {
  remove_sums(variable);
  for (const Use& use : variable.uses) {
    Filling& empty = states_[use.link].empty;
    empty.weight = --empty.rising == 0 ? 0 : empty.weight - use.weight;
  }
}

// A ring over 100,000 GPUs has as many uses, so these two shift the sums once, and not once for each use.
void DenseFilling::add_sums(const Variable& variable) {
  std::vector<Sum>& sums = states_[variable.bottleneck].sums;
  states_[variable.bottleneck].resum = true;
  new_sums_.clear();
  for (const Use& use : variable.uses) {
    const auto found = std::ranges::lower_bound(sums, use.link, {}, &Sum::link);
    Sum& sum =
        found != sums.end() && found->link == use.link ? *found : new_sums_.emplace_back(Sum{use.link});
    ++sum.variables;
    sum.weight += use.weight;
  }
  std::ranges::sort(new_sums_, std::greater(), &Sum::link);
  sums.resize(sums.size() + new_sums_.size());
  auto placed = sums.end();
  auto unplaced = placed - std::ssize(new_sums_);
  for (const Sum& sum : new_sums_) {
    const auto later = std::ranges::lower_bound(sums.begin(), unplaced, sum.link, {}, &Sum::link);
    placed = std::move_backward(later, std::exchange(unplaced, later), placed);
    *--placed = sum;
  }
}

void DenseFilling::remove_sums(const Variable& variable) {
  std::vector<Sum>& sums = states_[variable.bottleneck].sums;
  states_[variable.bottleneck].resum = true;
  auto first_empty = sums.end();
  for (const Use& use : variable.uses) {
    const auto sum = std::ranges::lower_bound(sums, use.link, {}, &Sum::link);
    sum->weight -= use.weight;
    if (--sum->variables == 0) first_empty = std::min(first_empty, sum);
  }
  sums.erase(std::remove_if(first_empty, sums.end(), [](const Sum& sum) { return sum.variables == 0; }),
             sums.end());
}

// A member rises while its bottleneck has yet to fill. The weights are summed again because a running total
// loses small ones next to large ones.
void DenseFilling::limit_rising_members(LinkId id) {
  SharedLink& link = links_[id];
  double weight = 0;
  for (const Member& member : link.members) {
    Variable& variable = *member.variable;
    if (filling_[variable.bottleneck].rising == 0) continue;
    weight += member.weight;
    if (variable.bottleneck == id) continue;
    remove_sums(variable);
    links_[variable.bottleneck].cease_bottleneck_of(variable);
    link.become_bottleneck_of(variable, id, member.weight);
    add_sums(variable);
    changes_.note(variable);
  }
  link.limited_weight = weight;
  states_[id].resum = false;
}

// A link may freeze its variables if none of their other links fills at a lower level, whatever the links
// elsewhere do. Otherwise this changes nothing, and returns such a link.
LinkId DenseFilling::try_to_freeze(LinkId id, double level) {
  const std::vector<Sum>& sums = states_[id].sums;
  filling_[id].weight = links_[id].limited_weight;
  for (const Sum& sum : sums) {
    Filling& link = filling_[sum.link];
    if (level * link.weight > link.spare + link.margin) [[unlikely]] {
      for (const Sum& frozen : std::span(sums.data(), &sum)) {
        filling_[frozen.link].spare += frozen.weight * level;
        filling_[frozen.link].weight += frozen.weight;
        filling_[frozen.link].rising += frozen.variables;
      }
      return sum.link;
    }
    link.spare -= sum.weight * level;
    link.weight -= sum.weight;
    link.rising -= sum.variables;
  }
  return {};
}

// The links mostly fill in the order of the last time, so it needs no priority queue.
double DenseFilling::fill() {
  filling_.resize(states_.size());
  std::erase_if(used_, [&](LinkId id) {
    filling_[id] = states_[id].empty;
    return !(states_[id].listed = filling_[id].rising > 0);
  });
  waiting_.assign(order_.rbegin(), order_.rend());
  order_.clear();
  double changed = 0;
  while (!waiting_.empty()) {
    const LinkId id = waiting_.back();
    SharedLink& link = links_[id];
    if (link.limited == 0 || filling_[id].rising == 0) {
      waiting_.pop_back();
      continue;
    }
    if (filling_[id].rising != link.limited || states_[id].resum) limit_rising_members(id);
    const double level = std::max(filling_[id].spare, 0.0) / link.limited_weight;
    if (const LinkId earlier = try_to_freeze(id, level); earlier.valid()) {
      limit_rising_members(earlier);
      waiting_.push_back(earlier);
      continue;
    }
    changed += std::abs(std::exchange(link.level, level) - level) > level * rounding_margin ? 1 : 0;
    order_.push_back(id);
  }
  return order_.empty() ? 0 : changed / size32(order_);
}

}  // namespace closim::flow
