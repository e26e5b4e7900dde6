// An exact, incremental solver for weighted max-min fair rates. It knows nothing of time or of networks.
//
// It keeps each flow's bottleneck and each link's fair share, and takes the cheapest way to update them. A
// flow that disturbs no other takes what its links have to spare. Otherwise links are leveled one at a time
// (relaxation.hpp), or, when that costs more, filled afresh (filling.hpp). When most events change most
// rates, it fills by bottleneck (dense_filling.hpp).
#pragma once

#include "sim/flow/dense_filling.hpp"
#include "sim/flow/relaxation.hpp"

namespace closim::flow {

class MaxMin {
 public:
  explicit MaxMin(const IdVector<LinkId, double>& capacities);

  LinkId add_link(double capacity);
  // For a link with no members.
  void set_capacity(LinkId link, double capacity) { links_[link].capacity = capacity; }

  // The caller owns the variable. It must stay in place, with its uses left to the solver, until its
  // remove(), and a solve() must come between the two.
  void add(Variable& variable);
  void remove(Variable& variable);
  void solve();
  // The first of its links that is full, and of which it has an equal share. Or else its bottleneck.
  [[nodiscard]] LinkId first_limit(const Variable& variable) const;
  Changes& changes() { return changes_; }

  // If it is allowed to, a solve() may begin or end dense filling. While that lasts, a variable's rate is the
  // level of its bottleneck, and only a new bottleneck counts as a change.
  void allow_dense() { dense_allowed_ = true; }
  [[nodiscard]] bool dense() const { return dense_.has_value(); }
  [[nodiscard]] std::span<const LinkId> bottlenecks() const { return dense_.value().bottlenecks(); }
  [[nodiscard]] double level(LinkId link) const { return links_[link].level; }
  // Between a solve() and the next change. All the variables get their rates, and count as changed.
  void end_dense();

 private:
  bool admit_without_disturbing(Variable& variable);
  void rebalance();
  bool try_relaxation();
  void consider_dense(double visits);
  void fill_densely();

  SharedLinks links_;
  Changes changes_;
  Relaxation relaxation_;
  std::uint64_t uses_ = 0;
  std::vector<Variable*> added_;    // since the last solve
  std::vector<LinkId> unbalanced_;  // likewise: links with spare capacity for the variables that they limit
  std::vector<LinkId> spare_caps_;
  std::uint32_t backoff_ = 0;  // solves to do afresh after relaxation last ran over its budget
  std::uint32_t backoff_left_ = 0;

  bool dense_allowed_ = false;
  std::optional<DenseFilling> dense_;
  // The visits that dense filling would have saved of late, or while it lasts, those that it has wasted.
  double lead_ = 0;
};

}  // namespace closim::flow
