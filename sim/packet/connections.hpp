// Every queue pair of a run, made when it is first needed, with its routes and its transport.
#pragma once

#include "sim/packet/queue_pair.hpp"

namespace closim::packet {

class Connections {
 public:
  Connections(const Network& network, Time fabric_round_trip, std::uint32_t partitions);

  // The stripes of an edge that spreads over its ports share queue pairs.
  [[nodiscard]] std::uint32_t queue_pairs(const Edge& edge) const {
    return edges_->stripes(edge) / routes_of(edge);
  }
  // `partition` is that of the edge's source.
  QueuePair& find(PartitionId partition, const Edge& edge, std::uint32_t index, JobId job);
  // Of a port with no longer path than the fabric's.
  [[nodiscard]] PathProfile profile_of(EndpointId port) const;
  [[nodiscard]] const EdgeRouter& edges() const { return *edges_; }
  // Call when the pair has new work or has timed out.
  void note_if_exhausted(PartitionId partition, const QueuePair& pair);

  // Between windows.
  void change_network(const Network& network);
  // One that has no route, or has timed out too often since the network last changed.
  [[nodiscard]] const QueuePair* retries_exhausted(PartitionId partition) const {
    return states_[partition].retries_exhausted;
  }
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const PartitionState& state : states_) {
      for (const QueuePair& pair : state.pairs) visit(pair);
    }
  }

 private:
  struct alignas(64) PartitionState {
    std::deque<QueuePair> pairs;
    std::map<std::pair<ConnectionKey, std::uint32_t>, QueuePair*> index;
    const QueuePair* retries_exhausted = nullptr;
  };
  struct Delays {
    Time one_way;  // of cables and switches alone
    Time round_trip;
  };

  [[nodiscard]] std::uint32_t routes_of(const Edge& edge) const {
    return edges_->spreads(edge) ? edges_->ports(edge) : 1;
  }
  Delays find_route(QueuePair& pair, std::uint32_t index) const;
  // Returns what the congestion control must know of them.
  PathProfile find_routes(PartitionId partition, QueuePair& pair);

  const Fabric& fabric_;
  const NetworkSpec& spec_;
  Transport transport_;
  Health health_;
  Time fabric_round_trip_;
  std::optional<EdgeRouter> edges_;
  IdVector<PartitionId, PartitionState> states_;
};

Time idle_round_trip(const Fabric& fabric, const Transport& transport, std::span<const LinkId> path);

// The longest within one site, among a sample of its GPUs. Ultra Ethernet sizes its windows and queues by it,
// so it is at least the time of 16 packets.
Time fabric_round_trip(const Network& network);

}  // namespace closim::packet
