// What only the packet engine can tell.
#pragma once

#include "base/fields.hpp"
#include "topology/fabric/fabric.hpp"

namespace closim::inline executor {

struct PacketCounters {
  std::uint64_t events = 0;
  std::uint64_t packet_hops = 0;
  std::uint64_t drops = 0;
  std::uint64_t pause_frames = 0;
  std::uint64_t ecn_marks = 0;
  std::uint64_t retransmissions = 0;
  std::uint64_t trims = 0;

  void add(const PacketCounters& other) {
    *this = {events + other.events,       packet_hops + other.packet_hops,
             drops + other.drops,         pause_frames + other.pause_frames,
             ecn_marks + other.ecn_marks, retransmissions + other.retransmissions,
             trims + other.trims};
  }
};

struct PacketReport : PacketCounters {
  struct Tier {
    Time stopped;                       // by pauses or for want of credit, summed over its links
    std::vector<std::int64_t> deepest;  // queue in each interval, in bytes

    CLOSIM_FIELDS(named("pause_s", stopped), named("deepest_queue_bytes", deepest))
  };
  struct Percentile {
    std::string name;
    double seconds;
  };

  std::uint64_t packets = 0;          // of data, each counted once
  std::uint64_t skipped_packets = 0;  // of those, under a tolerance
  std::string flow_control;
  std::string congestion_control;
  Time window;
  Time interval;
  std::vector<Tier> tiers;
  std::vector<Percentile> completion_times;

  [[nodiscard]] double skipped_share() const {
    return packets > 0 ? static_cast<double>(skipped_packets) / static_cast<double>(packets) : 0;
  }

  CLOSIM_FIELDS(flow_control, congestion_control, drops, trims, pause_frames, ecn_marks, retransmissions,
                window, named("queue_interval_s", interval))
};

}  // namespace closim::inline executor
