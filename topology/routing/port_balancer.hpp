// OpenSM's way of filling tables once an engine has said which ports lead toward each switch.
#pragma once

#include <functional>

#include "topology/routing/subnet.hpp"

namespace closim {

// Appends the slots of `at` that may be used toward `target`, in port order. Called from many threads.
using Candidates = std::function<void(SwitchId at, SwitchId target, std::vector<Slot>& slots)>;

// Each switch, on its own, gives every adapter the candidate port that it has used least, the lowest on a
// tie.
ForwardingTables balance_ports(const Subnet& subnet, const Candidates& candidates);

}  // namespace closim
