// Stops ports and queue pairs for a while. Their queues, pauses and windows stay as they are, and their
// events are put aside. Afterwards they go on as if no time had passed.
#pragma once

#include "sim/packet/nics.hpp"
#include "sim/packet/pair_flow.hpp"

namespace closim::packet {

class Freezer {
 public:
  struct TimedEvent {
    Time at;
    Event event;
  };
  // Ports that stop and go on together.
  struct Freeze {
    Time at;
    Time settled_at;  // when the last packet on their cables has been put aside; they cannot go on before
    std::vector<TimedEvent> put_aside = {};
  };

  Freezer(const Partitions& partitions, IdVector<PartitionId, Shard>& shards, Ports& ports, Nics& nics)
      : partitions_(partitions), shards_(shards), ports_(ports), nics_(nics) {}

  // Whether the event is of a frozen port, and so must be put aside. A pause and its resume take effect at
  // once, so that they cannot change places.
  [[nodiscard]] bool must_wait(const Event& event) const {
    if (!ports_[event.link].frozen) return false;
    switch (event.kind) {
      case EventKind::pause:
      case EventKind::resume:
      case EventKind::message_ready:
      case EventKind::timeout:
      case EventKind::thaw:
      case EventKind::delivered: return false;
      default: return true;
    }
  }

  // The rest is for between windows.
  [[nodiscard]] Time settling_time(LinkId link, Time now) const {
    return std::max(ports_[link].busy_until, now) + ports_[link].delay + ports_.lookahead();
  }
  void freeze(LinkId link) { ports_[link].frozen = true; }
  void freeze(const PairFlow& flow, Time now);
  // Brings a frozen pair to its flow's position, and returns the packets that this has skipped.
  std::uint32_t move(const PairFlow& flow, Time now);
  void thaw(const Freeze& freeze, std::span<const LinkId> links, std::span<PairFlow* const> flows, Time now,
            PacketReport& report);
  // The partitions that have had new work or events since the last call.
  PartitionSet take_woken() { return std::exchange(woken_, {}); }

 private:
  void report_up_to(QueuePair& pair, std::uint32_t position);
  void post(Time at, LinkId link, EventKind kind, const Packet& packet);

  const Partitions& partitions_;
  IdVector<PartitionId, Shard>& shards_;
  Ports& ports_;
  Nics& nics_;
  PartitionSet woken_;
};

}  // namespace closim::packet
