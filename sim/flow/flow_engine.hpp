// The flow engine. Each distinct call is routed once (call.hpp). One that nothing can slow takes exactly its
// time alone (bookings.hpp). Any other shares its links: exactly (exact_sharing.hpp), or by looking at them
// now and then (paced_sharing.hpp). On a lossless fabric, queues stop links and pauses spread (queues.hpp).
#pragma once

#include "sim/executor/engine.hpp"

namespace closim::flow {

std::unique_ptr<Engine> make_flow_engine(const EngineSetup& setup);

// The same, but only the hosts' own links set limits, as if the fabric between them had endless capacity.
std::unique_ptr<Engine> make_uncontended_engine(const EngineSetup& setup);

}  // namespace closim::flow
