#include "sim/flow/relaxation.hpp"

#include <algorithm>
#include <cmath>

namespace closim::flow {
namespace {

// Rates this close count as equal, so that two links which fill at the same level do not trade variables.
// Loads get more room, so that a rate left alone never makes a link look out of balance.
constexpr double rate_tolerance = 1e-12;
constexpr double load_tolerance = 1e-11;

// A reservation is this much above the rate. If the rate falls, it stands until the links that have no room
// for it have cost this many visits for each use.
constexpr double headroom = 1.05;
constexpr std::size_t visits_before_lowering = 1;
constexpr std::size_t fewest_uses_to_reserve = 16;

bool above(double a, double b) { return a > b * (1 + rate_tolerance); }

bool out_of_balance(const SharedLink& link) {
  const double excess = link.load - link.capacity;
  return link.unfair || (link.limited > 0 ? std::abs(excess) : excess) > link.capacity * load_tolerance;
}

constexpr auto lowest_first = [](const auto& a, const auto& b) { return a.level > b.level; };

}  // namespace

// `rate` and `weight` are those of the member that just changed.
inline void Relaxation::check(LinkId id, SharedLink& link, double rate, double weight) {
  if (above(rate, link.level)) link.unfair = true;
  if (!out_of_balance(link)) return;
  // The queue's order only saves work: any order ends in the same rates.
  const double excess = std::max(link.load - link.capacity, 0.0);
  enqueue(id, link, link.limited > 0 ? link.level - excess / link.limited_weight : rate - excess / weight);
}

void Relaxation::check(LinkId id) { check(id, links_[id], 0, 1); }

void Relaxation::enqueue(LinkId id, SharedLink& link, double level) {
  const auto key = static_cast<float>(level);
  if (link.queued && link.queued_at <= key) return;
  link.queued = true;
  link.queued_at = key;
  queue_.push_back({key, id});
  std::ranges::push_heap(queue_, lowest_first);
}

void Relaxation::admit(Variable& variable) {
  double guess = unlimited;
  const Use* tightest = variable.uses.data();
  for (const Use& use : variable.uses) {
    SharedLink& link = links_[use.link];
    const double spare = (link.capacity - link.load) / (use.weight * link.unrated--);
    const double fair = link.limited > 0
                            ? link.level * link.limited_weight / (link.limited_weight + use.weight)
                            : link.capacity / (use.weight * size32(link.members));
    if (const double share = std::max(spare, fair); share < guess) {
      guess = share;
      tightest = &use;
    }
  }
  SharedLink& link = links_[tightest->link];
  link.make_load_exact();
  link.become_bottleneck_of(variable, tightest->link, tightest->weight);
  link.level = std::min(link.level, guess);
  link.unfair = true;
  set_rate(variable, guess, {});
}

bool Relaxation::run(std::uint64_t budget) {
  for (const std::uint64_t most = work_ + budget; !queue_.empty();) {
    if (work_ > most) return false;
    std::ranges::pop_heap(queue_, lowest_first);
    const LinkId id = queue_.back().link;
    queue_.pop_back();
    SharedLink& link = links_[id];
    if (std::exchange(link.queued, false) && out_of_balance(link)) level_link(id, link);
  }
  return true;
}

void Relaxation::abandon(std::vector<LinkId>& unbalanced) {
  for (const Queued& entry : queue_) {
    if (std::exchange(links_[entry.link].queued, false)) unbalanced.push_back(entry.link);
  }
  queue_.clear();
}

// The level at which the sum of weight x min(limit, level) reaches the capacity. That sum is concave and
// piecewise linear, so Newton's method climbs to the answer in a few steps.
double Relaxation::water_level(const std::vector<Claim>& claims, double capacity) {
  double level = 0;
  for (std::size_t held_before = claims.size() + 1;;) {
    double left = capacity;
    double weight = 0;
    std::size_t held = 0;
    for (const Claim& claim : claims) {
      const bool is_held = claim.limit < level;
      left -= is_held ? claim.weight * claim.limit : 0;
      weight += is_held ? 0 : claim.weight;
      held += is_held ? 1 : 0;
    }
    if (held == claims.size()) return unlimited;
    if (held == held_before) return level;
    held_before = held;
    level = std::max(level, left / weight);
  }
}

void Relaxation::level_link(LinkId id, SharedLink& link) {
  work_ += link.members.size();
  link.make_load_exact();
  if (!out_of_balance(link)) return;
  claims_.clear();
  for_each_member(link, [&](const Member& member) {
    const Variable& variable = *member.variable;
    if (variable.bottleneck == id) __builtin_prefetch(variable.uses.data());
    claims_.push_back({variable.bottleneck == id ? unlimited : variable.rate, member.weight, nullptr});
  });
  double level = water_level(claims_, link.capacity);
  if (limit_rising_members(id, link, level)) level = water_level(claims_, link.capacity);

  double load = 0;
  for (std::size_t i = 0; i < claims_.size(); ++i) {
    Variable& variable = *link.members[i].variable;
    const Claim& claim = claims_[i];
    if (claim.limiter != nullptr && above(level, claim.limit)) {
      SharedLink& other = links_[claim.limiter->link];
      other.unfair = other.unfair || other.limited == 0;
      other.level = std::min(other.level, claim.limit);
      move(variable, claim.limiter->link, claim.limiter->weight);
      set_rate(variable, claim.limit, id);
      check(claim.limiter->link, other, claim.limit, claim.limiter->weight);
    } else if (variable.bottleneck == id || above(variable.rate, level)) {
      if (variable.bottleneck != id) move(variable, id, claim.weight);
      set_rate(variable, level, id);
    }
    load += claim.weight * variable.rate;
  }
  link.load = load;
  link.level = link.limited > 0 ? level : unlimited;
  link.unfair = false;
}

inline void Relaxation::limit_by(const Use& use, const Variable& variable, double level, Claim& claim) {
  const SharedLink& other = links_[use.link];
  double limit = other.level;
  // A link with no level may still fill. Asking it is worth while if that costs less than a wrong guess,
  // which has to be undone on every link that the variable uses.
  if (other.limited == 0 && other.members.size() < variable.uses.size() &&
      other.load + use.weight * std::min(level, claim.limit) - variable.load_on(use) >
          other.capacity * (1 + load_tolerance)) {
    limit = offer(other, variable);
  }
  if (limit >= claim.limit) return;
  claim.limit = limit;
  claim.limiter = &use;
}

// Finds how far the variables that the link limits can rise before another link holds them. Returns whether
// any is held below `level`.
bool Relaxation::limit_rising_members(LinkId id, const SharedLink& link, double level) {
  bool held = false;
  for (std::size_t i = 0; i < claims_.size(); ++i) {
    const Variable& variable = *link.members[i].variable;
    if (variable.bottleneck != id || !above(level, variable.rate)) continue;
    Claim& claim = claims_[i];
    const auto can_rise_past = [&](const Use& use) {
      ++work_;
      if (use.link != id) limit_by(use, variable, level, claim);
      return above(claim.limit, variable.rate);
    };
    const bool rises =
        variable.reservation == 0 || std::ranges::all_of(variable.exact_uses, [&](std::uint32_t use) {
          return can_rise_past(variable.uses[use]);
        });
    if (rises && std::min(level, claim.limit) > variable.reservation) {
      bool rising = true;
      for_each_use(links_, *link.members[i].variable,
                   [&](const Use& use, const SharedLink&) { rising = rising && can_rise_past(use); });
    }
    held = held || claim.limit < level;
  }
  return held;
}

// The level that a link would have if it limited only this variable.
double Relaxation::offer(const SharedLink& link, const Variable& variable) {
  work_ += link.members.size();
  other_claims_.clear();
  for (const Member& member : link.members) {
    other_claims_.push_back(
        {member.variable == &variable ? unlimited : member.variable->rate, member.weight, nullptr});
  }
  return water_level(other_claims_, link.capacity);
}

void Relaxation::move(Variable& variable, LinkId to, double weight) {
  links_[variable.bottleneck].cease_bottleneck_of(variable);
  links_[to].make_load_exact();
  links_[to].become_bottleneck_of(variable, to, weight);
  changes_.note(variable);
}

void Relaxation::set_rate(Variable& variable, double rate, LinkId except) {
  if (except.valid() && !above(rate, variable.rate) && !above(variable.rate, rate)) return;
  const double old_rate = std::exchange(variable.rate, rate);
  changes_.note(variable);
  if (variable.uses.size() < fewest_uses_to_reserve) {
    work_ += variable.uses.size();
    for_each_use(links_, variable, [&](const Use& use, SharedLink& link) {
      if (use.link == except) return;
      link.load += use.weight * (rate - old_rate);
      check(use.link, link, rate, use.weight);
    });
  } else if (rate > variable.reservation ||
             (rate * headroom * headroom < variable.reservation &&
              variable.exact_visits > visits_before_lowering * variable.uses.size())) {
    renew_reservation(variable, old_rate, except);
  } else {
    work_ += variable.exact_uses.size();
    variable.exact_visits += variable.exact_uses.size();
    std::erase_if(variable.exact_uses, [&](std::uint32_t index) {
      Use& use = variable.uses[index];
      return use.link != except && shift_load(variable, use, rate - old_rate);
    });
  }
}

void Relaxation::renew_reservation(Variable& variable, double old_rate, LinkId except) {
  const double old_reservation = std::exchange(variable.reservation, variable.rate * headroom);
  work_ += variable.uses.size();
  variable.exact_uses.clear();
  variable.exact_visits = 0;
  for_each_use(links_, variable, [&](Use& use, const SharedLink&) {
    if (use.link == except ||
        !shift_load(variable, use, variable.rate - (use.reserved ? old_reservation : old_rate)))
      variable.exact_uses.push_back(static_cast<std::uint32_t>(&use - variable.uses.data()));
  });
}

// Brings a use's load up to the variable's rate, and on to its reservation if there is room. Returns whether
// there was.
inline bool Relaxation::shift_load(Variable& variable, Use& use, double rise) {
  SharedLink& link = links_[use.link];
  link.load += use.weight * rise;
  const double with_reservation = link.load + use.weight * (variable.reservation - variable.rate);
  use.reserved = link.limited == 0 && variable.rate > 0 && with_reservation * headroom < link.capacity;
  if (!use.reserved) {
    check(use.link, link, variable.rate, use.weight);
    return false;
  }
  link.load = with_reservation;
  link.reserved = true;
  return true;
}

}  // namespace closim::flow
