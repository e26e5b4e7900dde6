// The sending end of every link: its queues, its clock and its flow control. Switches and NICs both send
// through it.
#pragma once

#include "sim/executor/link_loads.hpp"
#include "sim/network/buffers.hpp"
#include "sim/packet/shard.hpp"

namespace closim::packet {

struct alignas(64) Port {
  Time busy_until;
  Time delay;
  double picoseconds_per_byte = 0;  // 0 while the link is down
  std::int64_t queued_bytes = 0;
  std::uint64_t uncounted_bytes = 0;  // all of one class
  Place far_end;
  NodeId node;
  std::uint8_t uncounted_class = 0;
  std::uint8_t tier = 0;
  std::uint8_t next_lane = 0;
  bool will_wake = false;  // a port_free event is on its way
  std::uint8_t paused_lanes = 0;
  bool cuts_through = false;
  bool takes_credits = false;
  bool frozen = false;  // see Freezer
};

// One virtual lane of a port, with the count of what has come in over the same cable.
struct alignas(64) Lane {
  QueuedId first;
  QueuedId last;
  std::int64_t credit = 0;
  Time stopped_at = Time::never();  // by a pause, or for want of credit
  Time restarted_at;
  LinkId root;  // of the congestion that stopped it last
  bool paused = false;

  bool pausing = false;
  std::int64_t capacity = 0;  // its credits, or its headroom
  std::int64_t occupancy = 0;
  // A fabric has credits or PFC, and a lane must fit a cache line.
  union {
    std::int64_t credit_owed = 0;  // freed, and not yet returned
    std::int64_t most_occupancy;   // while it is pausing
  };
};

class Ports {
 public:
  Ports(const Network& network, const Partitions& partitions, LinkLoads* loads);

  Port& operator[](LinkId link) { return ports_[link]; }
  const Port& operator[](LinkId link) const { return ports_[link]; }
  Lane& lane(LinkId link, std::uint32_t index) {
    return lanes_[std::size_t{link.value} * lane_count_ + index];
  }
  [[nodiscard]] const Lane& lane(LinkId link, std::uint32_t index) const {
    return lanes_[std::size_t{link.value} * lane_count_ + index];
  }
  [[nodiscard]] std::uint32_t lane_count() const { return lane_count_; }
  [[nodiscard]] Place near_end(LinkId link) const { return ports_[reverse(link)].far_end; }
  [[nodiscard]] std::uint32_t groups_in(PartitionId partition) const { return groups_[partition]; }
  // The shortest cable's delay, which is the least time in which one group can affect another.
  [[nodiscard]] Time lookahead() const { return lookahead_; }

  // Whether flow control lets the lane send. If not, its stall has begun.
  bool may_send(const Shard& shard, LinkId link, std::uint32_t index) {
    const Port& port = ports_[link];
    if (port.paused_lanes == 0 && !port.takes_credits) return true;
    Lane& state = lane(link, index);
    if ((!state.paused && state.credit > 0) || port.picoseconds_per_byte == 0) return true;
    state.stopped_at = std::min(state.stopped_at, shard.now);
    return false;
  }
  // A link that is down drops the packet.
  void transmit(Shard& shard, LinkId link, const Packet& packet);
  void wake_when_free(Shard& shard, LinkId link) {
    Port& port = ports_[link];
    if (port.will_wake) return;
    port.will_wake = true;
    shard.set_timer(port.busy_until, link, EventKind::port_free);
  }
  void enqueue(Shard& shard, LinkId link, std::uint32_t index, const Packet& packet, LinkId ingress);
  Shard::Queued dequeue(Shard& shard, LinkId link, std::uint32_t index);
  // Takes a pause, resume or credit event.
  void apply_flow_control(Shard& shard, const Event& event);
  // Sends one of those against the direction of `ingress`. It takes only the cable's delay.
  void signal(Shard& shard, LinkId ingress, EventKind kind, const Packet& content) const {
    shard.send(shard.now + fabric_.type(ingress).flight, ingress, near_end(ingress), kind, content);
  }

  // Between windows.
  void change_to(const Network& network);
  void count_bytes();

 private:
  void count_bytes(LinkId link);

  const Fabric& fabric_;
  const PacketSpec& spec_;
  std::uint32_t lane_count_;
  LinkLoads* loads_;
  Time lookahead_;
  IdVector<LinkId, Port> ports_;
  std::vector<Lane> lanes_;
  IdVector<PartitionId, std::uint32_t> groups_;
};

}  // namespace closim::packet
