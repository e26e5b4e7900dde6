// The packet engine: a conservative parallel simulation in windows as long as a cable's delay.
#pragma once

#include "sim/executor/engine.hpp"

namespace closim::packet {

// Faults take effect at the start of the window that they fall in.
std::unique_ptr<Engine> make_packet_engine(const EngineSetup& setup);

// What PFC needs on the link that needs the most, if the scenario gives it less.
std::optional<Bytes> missing_headroom(const Network& network);

}  // namespace closim::packet
