#include "sim/flow/max_min.hpp"

#include "sim/flow/filling.hpp"

namespace closim::flow {
namespace {

// A *visit* is to one member of a link or one use of a variable. Dense filling takes one step for each use at
// most, and this many steps cost as much as a visit of the others.
constexpr double dense_steps_per_visit = 12;
// Beginning or ending it costs about this many visits for each use.
constexpr double visits_to_switch = 16;
constexpr double least_visits_to_switch = 4096;
// Solving afresh visits each use about this often.
constexpr std::uint64_t visits_per_use = 3;

}  // namespace

MaxMin::MaxMin(const IdVector<LinkId, double>& capacities)
    : links_(capacities.size()), relaxation_(links_, changes_) {
  for (const LinkId id : capacities.ids()) links_[id].capacity = capacities[id];
}

LinkId MaxMin::add_link(double capacity) {
  const LinkId link = links_.add({});
  links_[link].capacity = capacity;
  return link;
}

void MaxMin::add(Variable& variable) {
  variable.rate = 0;
  variable.reservation = 0;
  variable.bottleneck = {};
  if (variable.cap != unlimited) {
    if (spare_caps_.empty()) spare_caps_.push_back(add_link(0));
    set_capacity(spare_caps_.back(), variable.cap);
    variable.uses.emplace_back(spare_caps_.back(), 1);
    spare_caps_.pop_back();
  }
  added_.push_back(&variable);
  uses_ += variable.uses.size();
  for_each_use(links_, variable, [&](const Use& use, SharedLink& link) {
    link.add_member({&variable, use.weight, static_cast<std::uint32_t>(&use - variable.uses.data())});
    ++link.unrated;
  });
}

void MaxMin::remove(Variable& variable) {
  if (dense_) dense_->remove(variable);
  uses_ -= variable.uses.size();
  for_each_use(links_, variable, [&](const Use& use, SharedLink& link) {
    link.remove_member(variable, static_cast<std::uint32_t>(&use - variable.uses.data()));
    link.load = link.members.empty() ? 0 : link.load - variable.load_on(use);
    link.reserved = link.reserved && !link.members.empty();
    if (variable.bottleneck == use.link) link.cease_bottleneck_of(variable);
    if (link.limited > 0) unbalanced_.push_back(use.link);
  });
  if (variable.cap == unlimited) return;
  spare_caps_.push_back(variable.uses.back().link);
  variable.uses.pop_back();
}

LinkId MaxMin::first_limit(const Variable& variable) const {
  constexpr std::size_t most_tried = 3;  // NVLink up and down, and a NIC
  for (const Use& use :
       std::span(variable.uses).first(std::min(variable.uses.size(), dense_ ? 0 : most_tried))) {
    if (use.link == variable.bottleneck) break;
    const SharedLink& link = links_[use.link];
    const double full = link.capacity * (1 - 1e-9);
    if (link.load >= full && variable.rate * use.weight * size32(link.members) >= full) return use.link;
  }
  return variable.bottleneck;
}

// Settles a new variable that can take what its links have to spare and be the fastest on the one that fills.
bool MaxMin::admit_without_disturbing(Variable& variable) {
  double rate = unlimited;
  const Use* tightest = variable.uses.data();
  for (const Use& use : variable.uses) {
    const SharedLink& link = links_[use.link];
    if (link.unrated > 1 || link.limited > 0) return false;
    if (const double spare = (link.capacity - link.load) / use.weight; spare < rate) {
      rate = spare;
      tightest = &use;
    }
  }
  SharedLink& bottleneck = links_[tightest->link];
  if (bottleneck.reserved ||
      std::ranges::any_of(bottleneck.members, [&](const Member& m) { return m.variable->rate > rate; }))
    return false;
  variable.rate = rate;
  bottleneck.level = rate;
  bottleneck.become_bottleneck_of(variable, tightest->link, tightest->weight);
  for (const Use& use : variable.uses) {
    links_[use.link].load += use.weight * rate;
    links_[use.link].unrated = 0;
  }
  changes_.note(variable);
  return true;
}

void MaxMin::solve() {
  if (dense_) return fill_densely();
  std::erase_if(added_, [this](Variable* variable) { return admit_without_disturbing(*variable); });
  std::erase_if(unbalanced_, [this](LinkId link) { return links_[link].limited == 0; });
  if (!added_.empty() || !unbalanced_.empty()) rebalance();
}

void MaxMin::rebalance() {
  std::uint64_t new_uses = 0;
  for (const Variable* const variable : added_) new_uses += variable->uses.size();
  const bool small_change = 2 * new_uses <= uses_;
  const std::uint64_t visits_before = relaxation_.visits();
  std::uint64_t filled_uses = 0;
  if (!small_change || !try_relaxation()) {
    for (const Variable* const variable : added_) unbalanced_.push_back(variable->uses.front().link);
    filled_uses = fill_components(links_, unbalanced_, changes_);
  }
  added_.clear();
  unbalanced_.clear();
  if (dense_allowed_ && small_change)
    consider_dense(static_cast<double>(relaxation_.visits() - visits_before + visits_per_use * filled_uses));
}

// `visits` are those of the last solve.
void MaxMin::consider_dense(double visits) {
  const auto size = static_cast<double>(uses_);
  lead_ = std::max(lead_ + visits - size / dense_steps_per_visit, 0.0);
  if (lead_ < least_visits_to_switch + visits_to_switch * size + size32(links_)) return;
  dense_.emplace(links_, changes_);
  lead_ = 0;
}

// Relaxation would have visited about the uses of the variables whose level changed.
void MaxMin::fill_densely() {
  DenseFilling& dense = dense_.value();
  for (Variable* const variable : added_) dense.add(*variable);
  added_.clear();
  unbalanced_.clear();
  lead_ = std::max(lead_ + 1 / dense_steps_per_visit - visits_per_use * dense.fill(), 0.0);
  if (lead_ > visits_to_switch) end_dense();
}

void MaxMin::end_dense() {
  fill_components(links_, dense_.value().used_links(), changes_);
  dense_.reset();
  lead_ = 0;
}

// Relaxation may spend as much as solving afresh would, and when that is not enough, as
// in a dense all-to-all, it backs off exponentially.
bool MaxMin::try_relaxation() {
  constexpr std::uint64_t least_budget = 256;
  constexpr std::uint32_t longest_backoff = 32;
  if (backoff_left_ > 0) {
    --backoff_left_;
    return false;
  }
  for (Variable* const variable : added_) relaxation_.admit(*variable);
  for (const LinkId link : unbalanced_) relaxation_.check(link);
  if (relaxation_.run(least_budget + visits_per_use * uses_)) {
    backoff_ = 0;
    return true;
  }
  relaxation_.abandon(unbalanced_);
  backoff_left_ = backoff_;
  backoff_ = std::min(2 * backoff_ + 1, longest_backoff);
  return false;
}

}  // namespace closim::flow
