#include "topology/routing/port_balancer.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace closim {
namespace {

class SwitchBalancer {
 public:
  SwitchBalancer(const Subnet& subnet, SwitchId at, const Candidates& candidates, ForwardingTables& tables)
      : subnet_(subnet),
        at_(at),
        candidates_(candidates),
        tables_(tables),
        uses_(subnet.switches[at].trunks.size() + subnet.switches[at].adapters.size()) {}

  // Taking the least used port each time is the same as sweeping the ports in rounds: round r takes those
  // used r times. So a choice costs one step of the sweep, not a search of every port.
  void route_adapters_of(SwitchId target) {
    const std::vector<Subnet::Adapter>& adapters = subnet_.switches[target].adapters;
    if (target == at_) {
      for (const Subnet::Adapter& adapter : adapters) tables_.set(at_, adapter.lid, adapter.slot);
      return;
    }
    if (!find_candidates(target)) return;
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

  // A switch's own LID reads the counters but never raises them.
  void route_switch(SwitchId target) {
    if (target != at_ && find_candidates(target))
      tables_.set(at_, subnet_.switches[target].lid, least_used());
  }

 private:
  bool find_candidates(SwitchId target) {
    slots_.clear();
    candidates_(at_, target, slots_);
    return !slots_.empty();
  }

  [[nodiscard]] Slot least_used() const {
    return *std::ranges::min_element(slots_, {}, [this](Slot slot) { return uses_[slot]; });
  }

  const Subnet& subnet_;
  SwitchId at_;
  const Candidates& candidates_;
  ForwardingTables& tables_;
  std::vector<std::uint32_t> uses_;
  std::vector<Slot> slots_;
};

}  // namespace

ForwardingTables balance_ports(const Subnet& subnet, const Candidates& candidates) {
  // OpenSM routes the adapters of the fullest switches first.
  std::vector<SwitchId> leaves;
  for (const SwitchId id : subnet.switches.ids()) {
    if (!subnet.switches[id].adapters.empty()) leaves.push_back(id);
  }
  std::ranges::stable_sort(leaves, std::greater{},
                           [&](SwitchId id) { return subnet.switches[id].adapters.size(); });

  ForwardingTables tables(subnet);
  parallel_for(size32(subnet.switches), [&](std::uint32_t at) {
    SwitchBalancer balancer(subnet, SwitchId{at}, candidates, tables);
    for (const SwitchId leaf : leaves) balancer.route_adapters_of(leaf);
    for (const SwitchId target : subnet.switches.ids()) balancer.route_switch(target);
  });
  return tables;
}

}  // namespace closim
