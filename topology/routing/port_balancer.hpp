// OpenSM's way of filling tables once an engine has said which ports lead toward each switch.
#pragma once

#include <functional>
#include <vector>

#include "topology/routing/subnet.hpp"

namespace closim {

// Appends the slots of `at` that may be used toward `target`, in port order. Called from many threads.
using Candidates = std::function<void(SwitchId at, SwitchId target, std::vector<Slot>& slots)>;
// Appends the slot that a switch would like for each adapter of `target`, at one of their LIDs, or with the
// offset `switch_lid` for `target` itself. Any may be no_slot or left out.
constexpr std::uint32_t switch_lid = ~0U;
using Wishes = std::function<void(SwitchId target, std::uint32_t lid_offset, std::vector<Slot>& slots)>;
using WishesOf = std::function<Wishes(SwitchId at)>;

// Each switch, on its own, gives every LID its wish if that is a candidate. Otherwise it gives the candidate
// that it has used least, the lowest on a tie. The adapters of `leaves` go first, and then those of the
// fullest switches.
ForwardingTables balance_ports(const Subnet& subnet, const Candidates& candidates, const WishesOf& wishes,
                               std::vector<SwitchId> leaves = {});

// Wishes for the `previous` entries, if there are any.
WishesOf keep_entries(const Subnet& subnet, const ForwardingTables* previous);

}  // namespace closim
