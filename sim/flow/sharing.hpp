// The state of a weighted max-min problem, which the solver's parts work on.
//
// Variable v has a rate x(v), and puts the load w(v,l) x(v) on each link l that it uses. The rates are
// max-min fair exactly when no link is overloaded and each variable has a bottleneck: a full link on which no
// rate is higher than its own (Bertsekas and Gallager, Data Networks, section 6.5.2). A link *limits* the
// variables whose bottleneck it is, and their common rate is its *level*.
//
// A ring can use thousands of links, of which few are nearly full. On those that are not, such a variable
// reserves a little more than its rate, so that small changes of the rate need not visit them. A link with
// reservations knows only an upper bound on its load, and limits no variable.
#pragma once

#include <boost/container/options.hpp>
#include <boost/container/vector.hpp>

#include "base/prefetch.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::flow {

constexpr double unlimited = std::numeric_limits<double>::infinity();

struct Use {
  Use() = default;
  Use(LinkId on, double load) : link(on), weight(load) {}

  LinkId link;
  std::uint32_t slot : 31 = 0;  // among the link's members, unless it is one of the first few
  bool reserved : 1 = false;
  double weight = 1;

  void place_at(std::uint32_t place) { slot = place & 0x7FFFFFFFU; }
};

struct Variable {
  double rate = 0;
  LinkId bottleneck;
  bool changed = false;  // is on the list of changes
  bool visited = false;
  double bottleneck_weight = 0;
  std::vector<Use> uses;                  // at least one, and no link twice
  double reservation = 0;                 // 0 while no use is reserved
  double cap = unlimited;                 // a limit of its own, which the solver makes a private link of
  std::size_t exact_visits = 0;           // since the reservation was made
  std::vector<std::uint32_t> exact_uses;  // the uses that are not reserved, while there is a reservation

  [[nodiscard]] double load_on(const Use& use) const {
    return use.weight * (use.reserved ? reservation : rate);
  }
};

struct Member {
  Variable* variable;
  double weight;
  std::uint32_t use;  // among the variable's uses
};

// Sized to fill one cache line.
struct alignas(64) SharedLink {
  using Compact = boost::container::vector_options_t<boost::container::stored_size<std::uint32_t>>;

  double capacity = 0;
  double load = 0;
  double level = unlimited;  // unlimited while it limits no variable
  double limited_weight = 0;
  boost::container::vector<Member, void, Compact> members;
  std::uint32_t limited = 0;
  std::uint32_t unrated = 0;  // members that have no rate yet
  float queued_at = 0;
  bool queued = false;
  bool unfair = false;  // a member's rate may be out of line with the level, even if the load is right
  bool visited = false;
  bool reserved = false;  // some members may have reservations

  // The first few members are found by searching, which is quicker than telling each where it is.
  static constexpr std::uint32_t searched = 12;
  void put_member(const Member& member, std::uint32_t slot) {
    members[slot] = member;
    if (slot >= searched) member.variable->uses[member.use].place_at(slot);
  }
  void add_member(const Member& member) {
    members.push_back(member);
    put_member(member, size32(members) - 1);
  }
  void remove_member(const Variable& variable, std::uint32_t use) {
    std::uint32_t slot = 0;
    while (slot < searched && members[slot].variable != &variable) ++slot;
    put_member(members.back(), slot < searched ? slot : variable.uses[use].slot);
    members.pop_back();
  }

  void become_bottleneck_of(Variable& variable, LinkId self, double weight) {
    variable.bottleneck = self;
    variable.bottleneck_weight = weight;
    limited_weight += weight;
    ++limited;
  }
  void make_load_exact() {
    if (!reserved) return;
    reserved = false;
    load = 0;
    for (const Member& member : members) {
      Variable& variable = *member.variable;
      load += member.weight * variable.rate;
      if (variable.reservation == 0 || !variable.uses[member.use].reserved) continue;
      variable.uses[member.use].reserved = false;
      variable.exact_uses.push_back(member.use);
    }
  }
  void cease_bottleneck_of(const Variable& variable) {
    limited_weight -= variable.bottleneck_weight;
    --limited;
    if (limited > 0) return;
    limited_weight = 0;
    level = unlimited;
  }
};

using SharedLinks = IdVector<LinkId, SharedLink>;

// Calls visit(use, link) for each of a variable's uses.
template <class Visit>
void for_each_use(SharedLinks& links, Variable& variable, const Visit& visit) {
  for_each_fetching(
      variable.uses, [&](const Use& use) { return &links[use.link]; },
      [&](Use& use) { visit(use, links[use.link]); });
}

template <class Visit>
void for_each_member(const SharedLink& link, const Visit& visit) {
  for_each_fetching(
      link.members, [](const Member& member) { return member.variable; }, visit);
}

// The variables whose rate or bottleneck has changed.
class Changes {
 public:
  void note(Variable& variable) {
    if (!variable.changed) variables_.push_back(&variable);
    variable.changed = true;
  }
  // Returns how many there were.
  template <class Visit>
  std::size_t drain(const Visit& visit) {
    for (Variable* const variable : variables_) {
      variable->changed = false;
      visit(*variable);
    }
    const std::size_t count = variables_.size();
    variables_.clear();
    return count;
  }

 private:
  std::vector<Variable*> variables_;
};

}  // namespace closim::flow
