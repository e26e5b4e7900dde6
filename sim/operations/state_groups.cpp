#include "sim/operations/state_groups.hpp"

namespace closim::inline operations {
namespace {

using Point = std::array<double, 5>;

bool needs_timing(const Period& period) { return period.identity != 0 && !period.all_wait; }

// A step waits for its slowest rank, so the worst losses come first. The counts matter less and less as they
// grow. The last axis is a random number, which divides states that are otherwise alike.
Point point_of(const Period& period) {
  return {period.port_loss, period.uplink_loss, 0.05 * std::log2(1.0 + period.hosts_moved),
          0.01 * std::log2(1.0 + period.cables_down), 0.03 * Random(period.identity).uniform()};
}

struct State {
  std::uint64_t identity;
  Point point;
  double seconds;
  std::uint32_t seed;
  std::size_t period;
};

std::vector<State> list_states(std::span<const History> histories, Duration end) {
  std::vector<State> all;
  for (std::uint32_t seed = 0; seed < histories.size(); ++seed) {
    const std::vector<Period>& periods = histories[seed].periods;
    for (std::size_t i = 0; i < periods.size(); ++i) {
      const Duration until = i + 1 < periods.size() ? periods[i + 1].from : end;
      if (needs_timing(periods[i]))
        all.push_back(
            {periods[i].identity, point_of(periods[i]), (until - periods[i].from).seconds(), seed, i});
    }
  }
  std::ranges::stable_sort(all, {}, &State::identity);
  std::vector<State> distinct;
  for (const State& state : all) {
    if (!distinct.empty() && distinct.back().identity == state.identity) {
      distinct.back().seconds += state.seconds;
    } else {
      distinct.push_back(state);
    }
  }
  return distinct;
}

struct Group {
  Group(std::span<State> members, std::size_t place) : states(members), node(place) {
    CLOSIM_ASSERT(!states.empty());
    for (const State& state : states) seconds += state.seconds;
    for (std::size_t along = 0; along < mean.size(); ++along) {
      // Measured from the first point, so that equal points have a spread of exactly 0.
      const double origin = states.front().point.at(along);
      double offset = 0;
      for (const State& state : states) offset += (state.point.at(along) - origin) * state.seconds / seconds;
      mean.at(along) = origin + offset;
      double squares = 0;
      for (const State& state : states)
        squares += std::pow(state.point.at(along) - mean.at(along), 2) * state.seconds;
      if (squares > spread) {
        spread = squares;
        axis = along;
      }
    }
  }

  bool operator<(const Group& other) const {
    return std::tie(spread, node) < std::tie(other.spread, other.node);
  }
  // Long states are the likeliest to be it, and no kind of state is favored.
  [[nodiscard]] const State& median() const {
    std::ranges::stable_sort(states, {}, [&](const State& state) { return state.point.at(axis); });
    double left = seconds / 2;
    for (const State& state : states) {
      left -= state.seconds;
      if (left <= 0) return state;
    }
    return states.back();
  }

  std::span<State> states;
  std::size_t node;
  double seconds = 0;
  Point mean = {};
  std::size_t axis = 0;  // along which they spread most
  double spread = 0;
};

}  // namespace

StateGroups::StateGroups(std::span<const History> histories, Duration end, std::uint32_t most) : nodes_(1) {
  std::vector<State> states = list_states(histories, end);
  states_ = states.size();
  std::priority_queue<Group> groups;
  if (!states.empty()) groups.emplace(states, 0);
  while (!groups.empty() && groups.size() < most && groups.top().spread > 0) {
    const Group group = groups.top();
    groups.pop();
    const auto along = [&](const State& state) { return state.point.at(group.axis); };
    // Rounding may put the mean on the least or the greatest point, and neither half may be empty.
    const auto [least, greatest] = std::ranges::minmax(group.states, {}, along);
    const double cut =
        std::clamp(group.mean.at(group.axis), std::nextafter(along(least), along(greatest)), along(greatest));
    const auto middle = std::stable_partition(group.states.begin(), group.states.end(),
                                              [&](const State& state) { return along(state) < cut; });
    nodes_[group.node] = {.axis = group.axis, .cut = cut, .children = nodes_.size()};
    for (const std::span<State> half :
         {std::span(group.states.begin(), middle), std::span(middle, group.states.end())}) {
      groups.emplace(half, nodes_.size());
      nodes_.emplace_back();
    }
  }
  std::vector<Group> leaves;
  for (; !groups.empty(); groups.pop()) leaves.push_back(groups.top());
  std::ranges::sort(leaves, {}, [](const Group& group) { return group.states.data(); });
  for (const Group& group : leaves) {
    const State& median = group.median();
    nodes_[group.node].group =
        typical_.add({median.seed, median.period, median.identity,
                      group.seconds / end.seconds() / size32(histories), group.states.size() == 1});
  }
}

GroupId StateGroups::group_of(const Period& period) const {
  if (!needs_timing(period)) return {};
  const Point point = point_of(period);
  const Node* node = nodes_.data();
  while (node->children != 0) node = &nodes_[node->children + (point.at(node->axis) < node->cut ? 0 : 1)];
  return node->group;
}

}  // namespace closim::inline operations
