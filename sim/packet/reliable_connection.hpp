// The reliable connection of InfiniBand and RoCE. With Reno's congestion window it serves for TCP too.
// An acknowledgment's `tag` is the first packet that has not arrived.
#pragma once

#include "sim/packet/queue_pair.hpp"

namespace closim::packet {

// Gives the pair its sender and its receiver. `reorders` is for a fabric that sprays.
void open_reliable_connection(QueuePair& pair, const PacketSpec& spec, const Transport& transport,
                              bool reorders);

}  // namespace closim::packet
