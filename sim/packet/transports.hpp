// The transports. Opening one gives a queue pair its sender and its receiver.
#pragma once

#include "sim/packet/queue_pair.hpp"

namespace closim::packet {

// `reorders` is for a fabric that sprays.
void open_reliable_connection(QueuePair& pair, const PacketSpec& spec, const Transport& transport,
                              bool reorders);
void open_ultra_ethernet(QueuePair& pair, const NetworkSpec& network, const PathProfile& path);

// How long an Ultra Ethernet port may take to send its queue of data.
inline Time full_queue_time(const PacketSpec& spec, Time fabric_round_trip) {
  return fabric_round_trip * (spec.trimming ? 1 : 5);
}

// How long a packet may go unanswered: time to cross six full queues, and more between sites.
inline Time ultra_ethernet_timeout(const PacketSpec& spec, const PathProfile& path) {
  const Time queue = spec.queue_limit
                         ? Time::from_seconds(spec.queue_limit->real() / path.line_rate.bytes_per_second())
                         : full_queue_time(spec, path.fabric_round_trip);
  return Time::nanoseconds(15'000) + queue * 6 + (path.round_trip - path.fabric_round_trip) * 2;
}

}  // namespace closim::packet
