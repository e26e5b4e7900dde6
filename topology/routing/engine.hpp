// The subnet manager's routing engines: what each is given, what it gives back, and the steps that they
// share.
#pragma once

#include "base/cancel.hpp"
#include "topology/routing/routing_spec.hpp"

namespace closim::inline routing {

struct EngineInput {
  const Fabric& fabric;
  const Subnet& subnet;
  const SubnetManagerSpec& spec;
  std::optional<std::vector<SwitchId>> roots;  // none if they were not given
  const ForwardingTables* previous;            // the tables before a fault, or null
  Warnings& warnings;
  CancelFlag cancel;  // which the engines that can take minutes check

  [[nodiscard]] Guid guid(SwitchId id) const { return fabric.guid(subnet.switches[id].node); }
  [[nodiscard]] std::string name(SwitchId id) const { return fabric.name(subnet.switches[id].node); }
};

// The virtual lane of the traffic from each switch to each LID.
struct Lanes {
  std::uint32_t count = 1;
  IdVector<SwitchId, std::vector<std::uint8_t>> of;  // empty while there is one lane
};

struct EngineOutput {
  ForwardingTables tables;
  Lanes lanes = {};
};

// The tables, or why the engine cannot route this subnet. minhop then runs in its place, as in OpenSM.
using EngineResult = std::variant<EngineOutput, std::string>;

EngineResult route_minhop(const EngineInput& input);
EngineResult route_updn(const EngineInput& input);
EngineResult route_dnup(const EngineInput& input);
EngineResult route_ftree(const EngineInput& input);
EngineResult route_sssp(const EngineInput& input);
EngineResult route_dfsssp(const EngineInput& input);
EngineResult route_from_file(const EngineInput& input);

// Appends the slots of `at` that may be used toward `target`, in port order. Called from many threads.
using Candidates = std::function<void(SwitchId at, SwitchId target, std::vector<Slot>& slots)>;
// Appends a switch's preferred slot, or no_slot, for each adapter of `target` at its base LID + `lid_offset`.
// The offset `switch_lid` asks about `target` itself. The list may stop short.
constexpr std::uint32_t switch_lid = ~0U;
using Preferences = std::function<void(SwitchId target, std::uint32_t lid_offset, std::vector<Slot>& slots)>;
using PreferencesOf = std::function<Preferences(SwitchId at)>;

// Each switch gives each LID its preferred port, if that is a candidate, or else its least used candidate,
// the lowest on a tie. The adapters of `leaves` go first, then those of the switches with the most adapters.
ForwardingTables balance_ports(const Subnet& subnet, const Candidates& candidates,
                               const PreferencesOf& preferences, std::vector<SwitchId> leaves = {});

// Balances the ports, and prefers any previous entries, so that a fault moves only the routes that it breaks.
EngineOutput route_over(const EngineInput& input, const Candidates& candidates);

// The best tables of several orders of ties. `route` is called from many threads.
// A large fabric gets order 0 only.
ForwardingTables best_of_tie_orders(const Subnet& subnet,
                                    const std::function<ForwardingTables(std::uint32_t order)>& route);

}  // namespace closim::inline routing
