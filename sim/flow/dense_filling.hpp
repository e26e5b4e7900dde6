// Progressive filling for a *dense* problem, in which every change moves most rates, as in an all-to-all of
// unequal sizes. It works on bottlenecks and not on variables: each bottleneck keeps the summed weights of
// the variables that it limits, and only a variable that changes its bottleneck is visited.
//
// A variable's `rate` is not kept up. Its rate is its bottleneck's level.
#pragma once

#include <span>
#include <vector>

#include "sim/flow/sharing.hpp"

namespace closim::flow {

class DenseFilling {
 public:
  // Takes over all the variables on the links, which are in balance.
  DenseFilling(SharedLinks& links, Changes& changes);

  // Call both while the variable is a member of its links.
  void add(Variable& variable);
  void remove(const Variable& variable);
  // Returns the share of the levels that changed.
  double fill();

  [[nodiscard]] std::span<const LinkId> bottlenecks() const { return order_; }
  [[nodiscard]] std::span<const LinkId> used_links() const { return used_; }

 private:
  // What the variables of one bottleneck put on one link.
  struct Sum {
    LinkId link;
    std::uint32_t variables = 0;
    double weight = 0;
  };
  // A link as it fills. The weight and the count are of the members that still rise.
  struct Filling {
    double spare = 0;
    double weight = 0;
    double margin = 0;  // for rounding errors
    std::uint32_t rising = 0;
  };
  struct LinkState {
    Filling empty;
    std::vector<Sum> sums;  // by link
    bool listed = false;    // in used_
    bool resum = false;
  };

  void count_members(const Variable& variable);
  void add_sums(const Variable& variable);
  void remove_sums(const Variable& variable);
  void limit_rising_members(LinkId id);
  LinkId try_to_freeze(LinkId id, double level);

  SharedLinks& links_;
  Changes& changes_;
  IdVector<LinkId, LinkState> states_;
  IdVector<LinkId, Filling> filling_;
  std::vector<LinkId> used_;
  std::vector<LinkId> order_;  // in which they last filled
  std::vector<LinkId> waiting_;
  std::vector<Sum> new_sums_;
};

}  // namespace closim::flow
