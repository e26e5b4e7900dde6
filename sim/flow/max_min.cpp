#include "sim/flow/max_min.hpp"

#include <algorithm>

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
constexpr std::size_t updates_per_task = 16;

}  // namespace

MaxMin::MaxMin(const IdVector<LinkId, double>& capacities,
               const IdVector<LinkId, PartitionId>& link_partitions, std::uint32_t partitions)
    : links_(capacities.size()),
      partition_of_(capacities.size()),
      states_(partitions),
      changes_(partitions),
      relaxation_(links_, changes_) {
  for (const LinkId id : capacities.ids()) {
    links_[id].capacity = capacities[id];
    if (!link_partitions.empty()) partition_of_[id] = static_cast<std::uint8_t>(link_partitions[id].value);
  }
  for (PartitionState& state : states_) state.updates.resize(partitions);
}

void MaxMin::add(Variable& variable, PartitionId partition) {
  variable.rate = variable.reservation = 0;
  variable.bottleneck = {};
  variable.partition = static_cast<std::uint8_t>(partition.value);
  states_[partition].added.push_back(&variable);
  if (variable.cap != unlimited || !variable.limits.empty()) states_[partition].capped.push_back(&variable);
  states_[partition].uses += variable.uses.size();
  post_updates(variable, true);
}

// For a link that the solver made, which is the last of the variable's uses.
void MaxMin::attach_own(Variable& variable, LinkId link, double weight) {
  variable.uses.emplace_back(link, weight);
  apply_update(update_for(variable, size32(variable.uses) - 1, true));
}

LinkId MaxMin::detach_own(Variable& variable) {
  const LinkId link = variable.uses.back().link;
  partition_of_[link] = variable.partition;
  apply_update(update_for(variable, size32(variable.uses) - 1, false));
  variable.uses.pop_back();
  return link;
}

void MaxMin::add_caps(PartitionState& state) {
  for (Variable* const variable : state.capped) {
    for (const SharedLimit& limit : variable->limits) {
      LinkId& link = limit_links_[limit.key];
      if (!link.valid()) links_[link = links_.add({})].capacity = 1;
      attach_own(*variable, link, limit.weight);
    }
    if (variable->cap == unlimited) continue;
    if (state.spare_caps.empty()) state.spare_caps.push_back(links_.add({}));
    links_[state.spare_caps.back()].capacity = variable->cap;
    attach_own(*variable, state.spare_caps.back(), 1);
    state.spare_caps.pop_back();
  }
  partition_of_.resize(links_.size());
  state.capped.clear();
}

// A shared limit belongs to no partition, so it waits for the one thread of solve().
void MaxMin::remove(Variable& variable) {
  dense_ || !variable.limits.empty() ? states_[PartitionId{variable.partition}].removed.push_back(&variable)
                                     : detach(variable);
}

void MaxMin::detach(Variable& variable) {
  if (variable.cap != unlimited)
    states_[PartitionId{variable.partition}].spare_caps.push_back(detach_own(variable));
  for (std::size_t left = variable.limits.size(); left > 0; --left) detach_own(variable);
  states_[PartitionId{variable.partition}].uses -= variable.uses.size();
  post_updates(variable, false);
}

inline MaxMin::LinkUpdate MaxMin::update_for(Variable& variable, std::uint32_t use, bool attach) {
  const Use& used = variable.uses[use];
  const LinkUpdate::Kind kind = attach                             ? LinkUpdate::attach
                                : variable.bottleneck == used.link ? LinkUpdate::detach_limited
                                                                   : LinkUpdate::detach;
  return {&variable, attach ? used.weight : variable.load_on(used), used.link, use & 0x3FFFFFFFU, kind};
}

// Only a link's own partition may touch the link. Those of this partition wait too, so that they can be
// fetched from memory ahead of their use.
void MaxMin::post_updates(Variable& variable, bool attach) {
  PartitionState& state = states_[PartitionId{variable.partition}];
  state.update_count += variable.uses.size();
  for (std::uint32_t use = 0; use < variable.uses.size(); ++use) {
    const LinkId link = variable.uses[use].link;
    state.updates[PartitionId{partition_of_[link]}].push_back(update_for(variable, use, attach));
    state.updates_for.add(PartitionId{partition_of_[link]});
  }
}

inline void MaxMin::apply_update(const LinkUpdate& update) {
  SharedLink& link = links_[update.link];
  if (update.kind == LinkUpdate::attach) {
    link.add_member({update.variable, update.amount, update.use});
    ++link.unrated;
    return;
  }
  link.remove_member(*update.variable, update.use);
  link.load = link.members.empty() ? 0 : link.load - update.amount;
  link.reserved = link.reserved && !link.members.empty();
  if (update.kind == LinkUpdate::detach_limited) link.cease_bottleneck_of(*update.variable);
  if (link.limited > 0) states_[PartitionId{partition_of_[update.link]}].freed.push_back(update.link);
}

void MaxMin::apply_updates(std::vector<LinkUpdate>& updates) {
  constexpr std::size_t members_ahead = 6;
  for_each_fetching(
      updates, [this](const LinkUpdate& update) { return &links_[update.link]; },
      [&](const LinkUpdate& update) {
        if (&update + members_ahead < updates.data() + updates.size())
          __builtin_prefetch(links_[(&update + members_ahead)->link].members.data());
        apply_update(update);
      });
  updates.clear();
}

// Settles a new variable that can take what its links have to spare and be the fastest on the one that fills.
// It is the only new variable on each of them, so no other thread touches them.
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
  variable.rate = bottleneck.level = rate;
  bottleneck.become_bottleneck_of(variable, tightest->link, tightest->weight);
  for (const Use& use : variable.uses) {
    links_[use.link].load += use.weight * rate;
    links_[use.link].unrated = 0;
  }
  changes_.note_unmarked(variable);
  return true;
}

void MaxMin::solve(PartitionSet touched) {
  PartitionSet asked;
  PartitionSet admitting;
  std::size_t update_count = 0;
  std::size_t added_count = 0;
  touched.for_each([&](PartitionId id) {
    for (Variable* const variable : states_[id].removed) {
      if (dense_) dense_->remove(*variable);
      detach(*variable);
    }
    states_[id].removed.clear();
  });
  touched.for_each([&](PartitionId id) {
    add_caps(states_[id]);
    asked.add(std::exchange(states_[id].updates_for, {}));
    update_count += std::exchange(states_[id].update_count, 0);
    added_count += states_[id].added.size();
    if (!states_[id].added.empty()) admitting.add(id);
  });
  asked.for_each_in_parallel(update_count / updates_per_task, [&](PartitionId to) {
    touched.for_each([&](PartitionId from) { apply_updates(states_[from].updates[to]); });
  });
  asked.add(touched);
  if (dense_) return fill_densely(asked);
  admitting.for_each_in_parallel(added_count, [&](PartitionId id) {
    std::erase_if(states_[id].added, [&](Variable* variable) { return admit_without_disturbing(*variable); });
  });
  changes_.mark(admitting);
  rebalance(asked);
}

void MaxMin::rebalance(PartitionSet partitions) {
  partitions.for_each([&](PartitionId id) {
    PartitionState& state = states_[id];
    added_.insert(added_.end(), state.added.begin(), state.added.end());
    std::ranges::copy_if(state.freed, std::back_inserter(unbalanced_),
                         [&](LinkId link) { return links_[link].limited > 0; });
    state.added.clear();
    state.freed.clear();
  });
  if (added_.empty() && unbalanced_.empty()) return;
  std::uint64_t new_uses = 0;
  for (const Variable* const variable : added_) new_uses += variable->uses.size();
  const std::uint64_t all_uses = uses();
  const bool small_change = 2 * new_uses <= all_uses;
  const std::uint64_t visits_before = relaxation_.visits();
  std::uint64_t filled_uses = 0;
  if (!small_change || !try_relaxation(all_uses)) {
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
  const auto size = static_cast<double>(uses());
  lead_ = std::max(lead_ + visits - size / dense_steps_per_visit, 0.0);
  if (lead_ < least_visits_to_switch + visits_to_switch * size + size32(links_)) return;
  dense_.emplace(links_, changes_);
  lead_ = 0;
}

std::uint64_t MaxMin::uses() const {
  std::uint64_t all = 0;
  for (const PartitionState& state : states_) all += state.uses;
  return all;
}

// Relaxation would have visited about the uses of the variables whose level changed.
void MaxMin::fill_densely(PartitionSet partitions) {
  DenseFilling& dense = dense_.value();
  partitions.for_each([&](PartitionId id) {
    for (Variable* const variable : states_[id].added) dense.add(*variable);
    states_[id].added.clear();
    states_[id].freed.clear();
  });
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
bool MaxMin::try_relaxation(std::uint64_t uses) {
  constexpr std::uint64_t least_budget = 256;
  constexpr std::uint32_t longest_backoff = 32;
  if (backoff_left_ > 0) {
    --backoff_left_;
    return false;
  }
  for (Variable* const variable : added_) relaxation_.admit(*variable);
  for (const LinkId link : unbalanced_) relaxation_.check(link);
  if (relaxation_.run(least_budget + visits_per_use * uses)) {
    backoff_ = 0;
    return true;
  }
  relaxation_.abandon(unbalanced_);
  backoff_left_ = backoff_;
  backoff_ = std::min(2 * backoff_ + 1, longest_backoff);
  return false;
}

}  // namespace closim::flow
