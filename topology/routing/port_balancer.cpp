#include "topology/routing/port_balancer.hpp"

#include <algorithm>
#include <set>

#include "base/parallel.hpp"

namespace closim {
namespace {

class SwitchBalancer {
 public:
  SwitchBalancer(const Subnet& subnet, SwitchId at, const Candidates& candidates, Wishes wishes,
                 ForwardingTables& tables)
      : subnet_(subnet),
        at_(at),
        candidates_(candidates),
        wishes_(std::move(wishes)),
        tables_(tables),
        uses_(subnet.switches[at].slots),
        candidate_for_(uses_.size()),
        peer_(uses_.size()) {
    for (const Subnet::Trunk& trunk : subnet.switches[at].trunks) peer_[trunk.slot] = trunk.peer;
  }

  void route_adapters_of(SwitchId target, std::uint32_t offset) {
    const std::vector<Subnet::Adapter>& adapters = subnet_.switches[target].adapters;
    if (target == at_) {
      for (const Subnet::Adapter& adapter : adapters) tables_.set(at_, adapter.lid + offset, adapter.slot);
      return;
    }
    if (!find_candidates(target, offset)) return;
    if (!wishes_ && offset == 0) return deal_in_rounds(adapters);
    for (std::size_t i = 0; i < adapters.size(); ++i) {
      Slot slot = granted_wish(i, target);
      if (slot == no_slot) slot = offset == 0 ? least_used() : least_used_elsewhere(adapters[i].lid, offset);
      ++uses_[slot];
      tables_.set(at_, adapters[i].lid + offset, slot);
    }
  }

  // A switch's own LID reads the counters but never raises them.
  void route_switch(SwitchId target) {
    if (target == at_ || !find_candidates(target, 0)) return;
    const Slot wish = granted_wish(subnet_.switches[target].adapters.size(), target);
    tables_.set(at_, subnet_.switches[target].lid, wish == no_slot ? least_used() : wish);
  }

 private:
  bool find_candidates(SwitchId target, std::uint32_t offset) {
    slots_.clear();
    candidates_(at_, target, slots_);
    if (wishes_) {
      for (const Slot slot : slots_) candidate_for_[slot] = target;
      wished_.clear();
      wishes_(target, offset, wished_);
    }
    return !slots_.empty();
  }

  [[nodiscard]] Slot granted_wish(std::size_t index, SwitchId target) const {
    return index < wished_.size() && wished_[index] != no_slot && candidate_for_[wished_[index]] == target
               ? wished_[index]
               : no_slot;
  }

  [[nodiscard]] Slot least_used() const {
    return *std::ranges::min_element(slots_, {}, [this](Slot slot) { return uses_[slot]; });
  }

  // Taking the least used port each time is the same as sweeping the ports in rounds: round r takes those
  // used r times. So a choice costs one step of the sweep, not a search of every port.
  void deal_in_rounds(const std::vector<Subnet::Adapter>& adapters) {
    std::uint32_t round = uses_[least_used()];
    for (std::size_t next = 0; next < adapters.size(); ++round) {
      for (const Slot slot : slots_) {
        if (uses_[slot] != round) continue;
        ++uses_[slot];
        tables_.set(at_, adapters[next].lid, slot);
        if (++next == adapters.size()) break;
      }
    }
  }

  // A port's further LIDs prefer a neighbor that its earlier ones do not use, and then the ports after the
  // last one's.
  [[nodiscard]] Slot least_used_elsewhere(Lid base, std::uint32_t offset) const {
    const Slot last = tables_.get(at_, base + (offset - 1));
    return *std::ranges::min_element(slots_, {}, [&](Slot slot) {
      bool used = false;
      for (std::uint32_t earlier = 0; earlier < offset; ++earlier)
        used = used || peer_[tables_.get(at_, base + earlier)] == peer_[slot];
      return std::tuple(used, uses_[slot], slot <= last);
    });
  }

  const Subnet& subnet_;
  SwitchId at_;
  const Candidates& candidates_;
  Wishes wishes_;
  ForwardingTables& tables_;
  // By slot.
  std::vector<std::uint32_t> uses_;
  std::vector<SwitchId> candidate_for_;
  std::vector<SwitchId> peer_;

  std::vector<Slot> slots_;
  std::vector<Slot> wished_;
};

}  // namespace

ForwardingTables balance_ports(const Subnet& subnet, const Candidates& candidates, const WishesOf& wishes,
                               std::vector<SwitchId> leaves) {
  const std::set<SwitchId> listed(leaves.begin(), leaves.end());
  std::ranges::copy_if(subnet.fullest_first(), std::back_inserter(leaves),
                       [&](SwitchId id) { return !listed.contains(id); });
  ForwardingTables tables(subnet);
  parallel_for(size32(subnet.switches), [&](std::uint32_t index) {
    const SwitchId at{index};
    SwitchBalancer balancer(subnet, at, candidates, wishes ? wishes(at) : Wishes(), tables);
    for (std::uint32_t offset = 0; offset < subnet.lids_per_port(); ++offset) {
      for (const SwitchId leaf : leaves) balancer.route_adapters_of(leaf, offset);
      if (offset > 0) continue;
      for (const SwitchId target : subnet.switches.ids()) balancer.route_switch(target);
    }
  });
  return tables;
}

WishesOf keep_entries(const Subnet& subnet, const ForwardingTables* previous) {
  if (previous == nullptr) return {};
  return [&subnet, previous](SwitchId at) {
    return [&subnet, previous, at](SwitchId target, std::uint32_t offset, std::vector<Slot>& slots) {
      for (const Subnet::Adapter& adapter : subnet.switches[target].adapters)
        slots.push_back(previous->get(at, adapter.lid + offset));
      slots.push_back(previous->get(at, subnet.switches[target].lid));
    };
  };
}

}  // namespace closim
