// Reads the packet engine's counters: tails, queue depth over time, congestion trees and deadlocks.
#pragma once

#include "sim/packet/connections.hpp"
#include "sim/packet/ports.hpp"

namespace closim::packet {

// Takes each tier's deepest queue of that time into the report, and resets it. Intervals double to keep their
// number small.
void note_queue_depths(std::span<std::int64_t> deepest, Time from, Time to, PacketReport& report);
void add_completion_times(std::vector<float> seconds, PacketReport& report);
std::vector<CongestionTree> find_congestion_trees(std::span<const Shard> shards,
                                                  const Connections& connections,
                                                  const std::shared_ptr<const Router>& router,
                                                  std::span<const PlacedJob> jobs, PacketReport& report);

// A cycle of stopped links, each holding packets that wait for the next. Empty if there is none.
std::string describe_stopped_cycle(const Fabric& fabric, const Ports& ports,
                                   const IdVector<PartitionId, Shard>& shards);

}  // namespace closim::packet
