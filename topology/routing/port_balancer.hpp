// Fills forwarding tables from the candidate ports that a routing engine gives, as OpenSM does in
// osm_ucast_mgr.c and osm_switch_recommend_path.
#pragma once

#include <functional>
#include <vector>

#include "topology/routing/subnet.hpp"

namespace closim::inline routing {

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

// Prefers the entries of `previous`, if it is given, so that a fault moves only the routes that it breaks.
PreferencesOf keep_entries(const Subnet& subnet, const ForwardingTables* previous);

}  // namespace closim::inline routing
