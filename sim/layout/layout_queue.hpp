// Hands out a job's layouts, the most promising first.
//
// Layouts with the same tensor, context, expert and sharding sizes are a *family*: they pay about the same
// for traffic. What that has added to the bounds of some moves the others back. This only sets the order, and
// rules nothing out. A search that cannot try them all gains most from the *neighbors* of its best so far,
// which differ from it in one key or two.
#pragma once

#include "sim/layout/bounds.hpp"

namespace closim::inline layout {

class LayoutQueue {
 public:
  // `layouts` are in the order of their bounds.
  explicit LayoutQueue(const std::vector<BoundedLayout>& layouts);

  // Up to `count` of those whose bounds are below `limit_s`.
  std::vector<BoundedLayout> take(std::size_t count, double limit_s);
  // Its neighbors then go first.
  void center_on(const Layout& layout);
  // Tells it a tighter bound of a layout that it handed out.
  void learn(const BoundedLayout& taken, double bound_s);
  // Puts last the layouts that divide the experts as this one does, since it would take too long to simulate.
  void postpone(const Layout& layout);
  // Returns whether it was there.
  bool remove(const Layout& layout);
  [[nodiscard]] std::vector<BoundedLayout> rest() const;

 private:
  struct Family {
    std::deque<BoundedLayout> layouts;
    double least_added_s = 0;
    double samples = 0;
    bool postponed = false;

    // A single sample may be a poor member, so it counts by half.
    [[nodiscard]] double promise_s() const {
      return layouts.front().bound_s + least_added_s * samples / (samples + 1);
    }
  };

  Family& family_of(const Layout& layout);
  std::vector<BoundedLayout> take_neighbors(std::size_t count, double limit_s);

  std::map<std::array<std::uint32_t, 7>, Family> families_;
  std::optional<Layout> center_;
  std::deque<std::pair<int, BoundedLayout>>
      neighbors_;  // with the keys that differ, the fewest first. They stay in their families too
};

}  // namespace closim::inline layout
