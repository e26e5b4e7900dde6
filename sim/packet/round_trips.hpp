// The time from sending a full packet on an idle fabric until its acknowledgment is back.
#pragma once

#include "sim/network/network.hpp"

namespace closim::packet {

Time idle_round_trip(const Fabric& fabric, const Transport& transport, std::span<const LinkId> path);

// The longest within one site, among a sample of its GPUs. Ultra Ethernet sizes its windows and queues by it,
// so it is at least the time of 16 packets.
Time fabric_round_trip(const Network& network);

}  // namespace closim::packet
