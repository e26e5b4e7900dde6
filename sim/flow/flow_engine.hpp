// The flow engine: transfers share links max-min fairly, and time jumps from one change of rates to the next.
#pragma once

#include "sim/executor/engine.hpp"

namespace closim::flow {

std::unique_ptr<Engine> make_flow_engine(const EngineSetup& setup);

// The same, but only the hosts' own links set limits, as if the fabric between them had endless capacity.
std::unique_ptr<Engine> make_uncontended_engine(const EngineSetup& setup);

}  // namespace closim::flow
