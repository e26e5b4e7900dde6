// Fills forwarding tables from the candidate ports that a routing engine gives, as OpenSM does in
// osm_ucast_mgr.c and osm_switch_recommend_path.

#include "base/parallel.hpp"
#include "topology/routing/engine.hpp"

namespace closim::inline routing {
namespace {

class SwitchBalancer {
 public:
  SwitchBalancer(const Subnet& subnet, SwitchId at, const Candidates& candidates, Preferences preferences,
                 ForwardingTables& tables)
      : subnet_(subnet),
        at_(at),
        candidates_(candidates),
        preferences_(std::move(preferences)),
        tables_(tables),
        uses_(subnet.switches[at].slots),
        candidate_for_(uses_.size()),
        peer_(uses_.size()) {
    for (const Subnet::Isl& isl : subnet.switches[at].isls) peer_[isl.slot] = isl.peer;
  }

  void route_adapters_of(SwitchId target, std::uint32_t offset) {
    const std::vector<Subnet::Adapter>& adapters = subnet_.switches[target].adapters;
    if (target == at_) {
      for (const Subnet::Adapter& adapter : adapters) tables_.set(at_, adapter.lid + offset, adapter.slot);
      return;
    }
    if (!find_candidates(target, offset)) return;
    Scan scan{.round = uses_[least_used()], .place = 0};
    for (std::size_t i = 0; i < adapters.size(); ++i) {
      Slot slot = usable_preference(i, target);
      if (slot == no_slot)
        slot = offset == 0 ? next_least_used(scan) : least_used_elsewhere(adapters[i].lid, offset);
      ++uses_[slot];
      tables_.set(at_, adapters[i].lid + offset, slot);
    }
  }

  // A switch's own LID reads the counters but never raises them.
  void route_switch(SwitchId target) {
    if (target == at_ || !find_candidates(target, switch_lid)) return;
    const Slot preferred = usable_preference(0, target);
    tables_.set(at_, subnet_.switches[target].lid, preferred == no_slot ? least_used() : preferred);
  }

 private:
  struct Scan {
    std::uint32_t round;
    std::size_t place;
  };

  bool find_candidates(SwitchId target, std::uint32_t offset) {
    slots_.clear();
    candidates_(at_, target, slots_);
    if (preferences_ && !slots_.empty()) {
      for (const Slot slot : slots_) candidate_for_[slot] = target;
      preferred_.clear();
      preferences_(target, offset, preferred_);
    }
    return !slots_.empty();
  }

  [[nodiscard]] Slot usable_preference(std::size_t index, SwitchId target) const {
    return index < preferred_.size() && preferred_[index] != no_slot &&
                   candidate_for_[preferred_[index]] == target
               ? preferred_[index]
               : no_slot;
  }

  [[nodiscard]] Slot least_used() const {
    std::uint64_t least = ~std::uint64_t{0};
    for (const Slot slot : slots_) least = std::min(least, std::uint64_t{uses_[slot]} << 16U | slot);
    return static_cast<Slot>(least);
  }

  // Finds the least used port without a search: round r of a cyclic scan takes the ports used r times.
  Slot next_least_used(Scan& scan) const {
    for (;;) {
      if (scan.place == slots_.size()) scan = {scan.round + 1, 0};
      const Slot slot = slots_[scan.place];
      ++scan.place;
      if (uses_[slot] == scan.round) return slot;
    }
  }

  // With an LMC above 0, a port's later LIDs prefer a neighbor that its earlier LIDs do not use, then the
  // least used port, then the ports after the previous LID's.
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
  Preferences preferences_;
  ForwardingTables& tables_;
  // By slot.
  std::vector<std::uint32_t> uses_;
  std::vector<SwitchId> candidate_for_;
  std::vector<SwitchId> peer_;

  std::vector<Slot> slots_;
  std::vector<Slot> preferred_;
};

}  // namespace

ForwardingTables balance_ports(const Subnet& subnet, const Candidates& candidates,
                               const PreferencesOf& preferences, std::vector<SwitchId> leaves) {
  const std::set<SwitchId> listed(leaves.begin(), leaves.end());
  std::ranges::copy_if(subnet.by_adapter_count(), std::back_inserter(leaves),
                       [&](SwitchId id) { return !listed.contains(id); });
  ForwardingTables tables(subnet);
  parallel_for(size32(subnet.switches), [&](std::uint32_t index) {
    const SwitchId at{index};
    SwitchBalancer balancer(subnet, at, candidates, preferences(at), tables);
    for (std::uint32_t offset = 0; offset < subnet.lids_per_port(); ++offset) {
      for (const SwitchId leaf : leaves) balancer.route_adapters_of(leaf, offset);
      if (offset > 0) continue;
      for (const SwitchId target : subnet.switches.ids()) balancer.route_switch(target);
    }
  });
  return tables;
}

EngineOutput route_over(const EngineInput& input, const Candidates& candidates) {
  const Subnet& subnet = input.subnet;
  const auto previous_entries = [&subnet, previous = input.previous](SwitchId at) -> Preferences {
    if (previous == nullptr) return {};
    return [&subnet, previous, at](SwitchId target, std::uint32_t offset, std::vector<Slot>& slots) {
      if (offset == switch_lid) return slots.push_back(previous->get(at, subnet.switches[target].lid));
      for (const Subnet::Adapter& adapter : subnet.switches[target].adapters)
        slots.push_back(previous->get(at, adapter.lid + offset));
    };
  };
  return {balance_ports(subnet, candidates, previous_entries)};
}

}  // namespace closim::inline routing
