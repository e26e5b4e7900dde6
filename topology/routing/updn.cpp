// The `updn` and `dnup` engines, after OpenSM's osm_ucast_updn.c and osm_ucast_dnup.c. A route never goes up
// after it has gone down, which prevents credit loops. updn ranks from the roots, and dnup from the leaves.

#include "base/parallel.hpp"
#include "topology/routing/distances.hpp"
#include "topology/routing/engine.hpp"

namespace closim::inline routing {
namespace {

enum class Direction : std::uint8_t { up, down, level };
using StepRule = std::function<Direction(SwitchId from, SwitchId to)>;

constexpr std::uint8_t far = HopCounts::unreachable;

// OpenSM's search, which keeps one direction for each switch and not for each path. Its tables depend on
// that, so a textbook search for shortest legal paths would not do.
class Search {
 public:
  Search(const Subnet& subnet, const StepRule& rule)
      : subnet_(subnet), first_port_(subnet.switches.size()), cables_(subnet.switches.size()) {
    for (const SwitchId id : subnet.switches.ids()) {
      first_port_[id] = size32(steps_);
      steps_.resize(steps_.size() + subnet.switches[id].slots);
      // A loopback cable queues its own switch again, which can change that switch's direction.
      std::ranges::merge(subnet.switches[id].isls, subnet.switches[id].loopbacks,
                         std::back_inserter(cables_[id]), {}, &Subnet::Isl::slot, &Subnet::Isl::slot);
      for (const Subnet::Isl& isl : cables_[id]) steps_[port(id, isl.slot)] = rule(id, isl.peer);
    }
  }

  [[nodiscard]] std::uint32_t port(SwitchId at, Slot slot) const { return first_port_[at] + slot; }

  // Marks the ports that lead toward the target.
  [[nodiscard]] std::vector<bool> toward(SwitchId target) const {
    struct State {
      std::uint8_t best = far;
      Direction mark = Direction::up;
      bool waiting = false;
    };
    IdVector<SwitchId, State> states(subnet_.switches.size());
    std::vector<std::uint8_t> records(steps_.size(), far);
    states[target].best = 0;
    for (std::deque<SwitchId> queue = {target}; !queue.empty(); queue.pop_front()) {
      const SwitchId at = queue.front();
      states[at].waiting = false;
      const Direction arrived = states[at].mark;
      for (const Subnet::Isl& isl : cables_[at]) {
        const Direction step = steps_[port(at, isl.slot)];
        std::uint8_t& record = records[port(isl.peer, isl.far_slot)];
        if ((step == Direction::up && arrived == Direction::down) || states[at].best + 1 >= record) continue;
        record = static_cast<std::uint8_t>(states[at].best + 1);
        State& peer = states[isl.peer];
        peer.best = std::min(peer.best, record);
        if (peer.waiting) continue;
        peer.waiting = true;
        peer.mark = step;
        queue.push_back(isl.peer);
      }
    }
    std::vector<bool> leads(records.size());
    for (const SwitchId at : states.ids()) {
      if (states[at].best == far) continue;
      for (const Subnet::Isl& isl : subnet_.switches[at].isls) {
        if (records[port(at, isl.slot)] == states[at].best) leads[port(at, isl.slot)] = true;
      }
    }
    return leads;
  }

 private:
  const Subnet& subnet_;
  IdVector<SwitchId, std::uint32_t> first_port_;
  IdVector<SwitchId, std::vector<Subnet::Isl>> cables_;
  std::vector<Direction> steps_;
};

EngineOutput route_by(const EngineInput& input, const StepRule& rule) {
  const Subnet& subnet = input.subnet;
  const Search search(subnet, rule);
  IdVector<SwitchId, std::vector<bool>> leads(subnet.switches.size());
  parallel_for(size32(leads),
               [&](std::uint32_t target) { leads[SwitchId{target}] = search.toward(SwitchId{target}); });
  const auto candidates = [&](SwitchId at, SwitchId target, std::vector<Slot>& slots) {
    for (const Subnet::Isl& isl : subnet.switches[at].isls) {
      if (leads[target][search.port(at, isl.slot)]) slots.push_back(isl.slot);
    }
  };
  return route_over(input, candidates);
}

// A root has over 90% of the adapters at one distance, and at most 5% at any other.
std::vector<SwitchId> guess_roots(const Subnet& subnet) {
  const HopCounts hops(subnet);
  const std::vector<SwitchId> leaves = subnet.by_adapter_count();
  double adapters = 0;
  for (const SwitchId leaf : leaves) adapters += size32(subnet.switches[leaf].adapters);
  return subnet.switches_where([&](SwitchId id) {
    std::array<std::uint32_t, far + 1> at_distance = {};
    for (const SwitchId leaf : leaves)
      at_distance.at(hops.between(leaf, id)) += size32(subnet.switches[leaf].adapters);
    const auto distances_over = [&](double share) {
      return std::count_if(at_distance.begin(), at_distance.begin() + far,
                           [&](std::uint32_t count) { return count > adapters * share; });
    };
    return distances_over(0.9) == 1 && distances_over(0.05) == 1;
  });
}

}  // namespace

EngineResult route_updn(const EngineInput& input) {
  const std::vector<SwitchId> roots = input.roots ? *input.roots : guess_roots(input.subnet);
  if (roots.empty()) {
    return input.roots ? "none of the roots is in the subnet"
                       : "no switch is equally far from nearly all adapters, so none looks like a root; name "
                         "them in network.subnet_manager.roots";
  }
  const SwitchRanks ranks = rank_from(input.subnet, roots);
  const auto place = [&](SwitchId id) { return std::pair(ranks[id], input.guid(id)); };
  return route_by(input, [&](SwitchId from, SwitchId to) {
    return ranks[to] == 0 || place(to) < place(from) ? Direction::up : Direction::down;
  });
}

EngineResult route_dnup(const EngineInput& input) {
  const SwitchRanks ranks = rank_from(input.subnet, input.subnet.by_adapter_count());
  return route_by(input, [&](SwitchId from, SwitchId to) {
    if (ranks[to] == ranks[from]) return Direction::level;
    return ranks[to] > ranks[from] ? Direction::up : Direction::down;
  });
}

}  // namespace closim::inline routing
