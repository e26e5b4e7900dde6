// How a call runs while no other can slow it. Its flows share max-min among themselves, exactly.
#pragma once

#include "sim/flow/request.hpp"

namespace closim::flow {

// Fills in the times that the call and its routes have alone. Threads may do this for different calls at
// once.
void time_alone(Call& call, const FlowNetwork& network, const CancelFlag& cancel);

// The flows of a call that has been undisturbed from `start` until `now`, in the order of its routes. One
// that has ended was last updated then. Unless `exact`, each is taken to have gone at its mean pace.
void progress_alone(const Call& call, const FlowNetwork& network, Time start, Time now, bool exact,
                    std::vector<Progress>& flows);

}  // namespace closim::flow
