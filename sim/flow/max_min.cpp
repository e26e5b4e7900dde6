#include "sim/flow/max_min.hpp"

#include <algorithm>

#include "sim/flow/filling.hpp"

namespace closim {

MaxMin::MaxMin(const IdVector<LinkId, double>& capacities, const IdVector<LinkId, PartitionId>& homes,
               std::uint32_t partitions)
    : links_(capacities.size()),
      home_of_(capacities.size()),
      homes_(partitions),
      changes_(partitions),
      relaxation_(links_, changes_) {
  for (const LinkId id : capacities.ids()) {
    links_[id].capacity = capacities[id];
    if (!homes.empty()) home_of_[id] = static_cast<std::uint8_t>(homes[id].value);
  }
  for (Home& home : homes_) home.errands.resize(partitions);
}

void MaxMin::add(Variable& variable, PartitionId home) {
  variable.rate = variable.booked = 0;
  variable.bottleneck = {};
  variable.home = static_cast<std::uint8_t>(home.value);
  homes_[home].newcomers.push_back(&variable);
  if (variable.cap != unlimited) homes_[home].capped.push_back(&variable);
  homes_[home].uses += variable.uses.size();
  route_errands(variable, true);
}

void MaxMin::add_caps(Home& home) {
  for (Variable* const variable : home.capped) {
    if (home.spare_caps.empty()) home.spare_caps.push_back(links_.add({}));
    variable->uses.emplace_back(home.spare_caps.back(), 1);
    links_[home.spare_caps.back()].capacity = variable->cap;
    home.spare_caps.pop_back();
    run_errand({variable, size32(variable->uses) - 1, true});
  }
  home.capped.clear();
}

void MaxMin::remove(Variable& variable) {
  if (variable.cap != unlimited) {
    homes_[PartitionId{variable.home}].spare_caps.push_back(variable.uses.back().link);
    run_errand({&variable, size32(variable.uses) - 1, false});
    variable.uses.pop_back();
  }
  homes_[PartitionId{variable.home}].uses -= variable.uses.size();
  route_errands(variable, false);
}

// Only a link's home may touch the link.
void MaxMin::route_errands(Variable& variable, bool attach) {
  Home& home = homes_[PartitionId{variable.home}];
  for (std::uint32_t use = 0; use < variable.uses.size(); ++use) {
    const PartitionId link_home{home_of_[variable.uses[use].link]};
    if (link_home.value == variable.home) {
      run_errand({&variable, use, attach});
    } else {
      home.errands[link_home].push_back({&variable, use, attach});
      home.errands_for.add(link_home);
      ++home.errand_count;
    }
  }
}

void MaxMin::run_errand(const Errand& errand) {
  Variable& variable = *errand.variable;
  Use& use = variable.uses[errand.use];
  SharedLink& link = links_[use.link];
  if (errand.attach) {
    use.place_at(size32(link.members));
    link.members.push_back({&variable, use.weight, errand.use});
    ++link.unrated;
    return;
  }
  if (use.slot + 1U < link.members.size()) {
    const Member& moved = link.members[use.slot] = link.members.back();
    moved.variable->uses[moved.use].slot = use.slot;
  }
  link.members.pop_back();
  link.load = link.members.empty() ? 0 : link.load - variable.load_on(use);
  link.loose = link.loose && !link.members.empty();
  if (variable.bottleneck == use.link) link.disown(variable);
  if (link.owned > 0) homes_[PartitionId{home_of_[use.link]}].relieved.push_back(use.link);
}

// Settles a newcomer that can take what its links have to spare and be the fastest on the one that fills. It
// is the only newcomer on each of them, so no other thread touches them.
bool MaxMin::admit_without_disturbing(Variable& variable) {
  double rate = unlimited;
  const Use* tightest = variable.uses.data();
  for (const Use& use : variable.uses) {
    const SharedLink& link = links_[use.link];
    if (link.unrated > 1 || link.owned > 0) return false;
    if (const double spare = (link.capacity - link.load) / use.weight; spare < rate) {
      rate = spare;
      tightest = &use;
    }
  }
  SharedLink& bottleneck = links_[tightest->link];
  if (bottleneck.loose ||
      std::ranges::any_of(bottleneck.members, [&](const Member& m) { return m.variable->rate > rate; }))
    return false;
  variable.rate = bottleneck.level = rate;
  bottleneck.own(variable, tightest->link, tightest->weight);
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
  std::size_t errand_count = 0;
  std::size_t newcomer_count = 0;
  touched.for_each([&](PartitionId id) {
    add_caps(homes_[id]);
    asked.add(std::exchange(homes_[id].errands_for, {}));
    errand_count += std::exchange(homes_[id].errand_count, 0);
    newcomer_count += homes_[id].newcomers.size();
    if (!homes_[id].newcomers.empty()) admitting.add(id);
  });
  asked.for_each_in_parallel(errand_count, [&](PartitionId to) {
    touched.for_each([&](PartitionId from) {
      std::vector<Errand>& errands = homes_[from].errands[to];
      if (errands.empty()) return;
      for (const Errand& errand : errands) run_errand(errand);
      errands.clear();
    });
  });
  admitting.for_each_in_parallel(newcomer_count, [&](PartitionId id) {
    std::erase_if(homes_[id].newcomers,
                  [&](Variable* variable) { return admit_without_disturbing(*variable); });
  });
  changes_.mark(admitting);
  asked.add(touched);
  rebalance(asked);
}

void MaxMin::rebalance(PartitionSet homes) {
  homes.for_each([&](PartitionId id) {
    Home& home = homes_[id];
    newcomers_.insert(newcomers_.end(), home.newcomers.begin(), home.newcomers.end());
    std::ranges::copy_if(home.relieved, std::back_inserter(unbalanced_),
                         [&](LinkId link) { return links_[link].owned > 0; });
    home.newcomers.clear();
    home.relieved.clear();
  });
  if (newcomers_.empty() && unbalanced_.empty()) return;
  std::uint64_t new_uses = 0;
  for (const Variable* const variable : newcomers_) new_uses += variable->uses.size();
  if (!try_relaxation(new_uses)) {
    for (const Variable* const variable : newcomers_) unbalanced_.push_back(variable->uses.front().link);
    fill_components(links_, unbalanced_, changes_);
  }
  newcomers_.clear();
  unbalanced_.clear();
}

// Solving afresh visits each use a few times. Relaxation may spend as much, and when that is not enough, as
// in a dense all-to-all, it is rested for ever longer.
bool MaxMin::try_relaxation(std::uint64_t new_uses) {
  constexpr std::uint64_t visits_per_use = 3;
  constexpr std::uint64_t least_budget = 256;
  constexpr std::uint32_t longest_rest = 32;
  std::uint64_t uses = 0;
  for (const Home& home : homes_) uses += home.uses;
  if (2 * new_uses > uses) return false;
  if (afresh_left_ > 0) {
    --afresh_left_;
    return false;
  }
  for (Variable* const variable : newcomers_) relaxation_.admit(*variable);
  for (const LinkId link : unbalanced_) relaxation_.check(link);
  if (relaxation_.run(least_budget + visits_per_use * uses)) {
    backoff_ = 0;
    return true;
  }
  relaxation_.abandon(unbalanced_);
  afresh_left_ = backoff_;
  backoff_ = std::min(2 * backoff_ + 1, longest_rest);
  return false;
}

}  // namespace closim
