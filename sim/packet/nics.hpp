// The hosts' ports: they cut messages into packets, take their queue pairs in turn, acknowledge and repeat.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "sim/packet/ports.hpp"
#include "sim/packet/queue_pair.hpp"

namespace closim {

class Nics {
 public:
  // What the transfers must hear of, after each event.
  struct Completions {
    std::vector<EdgeRunId> finished;  // once for each message that is acknowledged
    std::vector<InputId> fed;         // once for each message that has come in for it
  };

  // `may_lose` turns timeouts on. Without them, a deadlock shows as a run with no event left.
  Nics(const Network& network, Ports& ports, std::uint32_t partitions, bool may_lose);

  // The stripes of an edge that spreads over its ports share queue pairs.
  [[nodiscard]] std::uint32_t queue_pairs(const Edge& edge) const {
    return edges_->stripes(edge) / routes_of(edge);
  }
  QueuePair& connection(const Shard& shard, const Edge& edge, std::uint32_t index, JobId job);
  void post(Shard& shard, QueuePair& pair, Bytes bytes, Time least_cost, const Posting& posting);
  void handle(Shard& shard, const Event& event);
  Completions& completions(PartitionId partition) { return states_[partition].completions; }

  // Between windows.
  void change_network(const Network& network);
  void cancel(JobId job);
  [[nodiscard]] const EdgeRouter& edges() const { return *edges_; }
  // One that has no route, or has timed out too often since the network last changed.
  [[nodiscard]] const QueuePair* retries_exhausted(PartitionId partition) const {
    return states_[partition].retries_exhausted;
  }
  template <class Visit>
  void for_each_connection(const Visit& visit) const {
    for (const PartitionState& state : states_) {
      for (const QueuePair& pair : state.pairs) visit(pair);
    }
  }

 private:
  struct alignas(32) Nic {
    PortTurn* first = nullptr;
    PortTurn* last = nullptr;
    Time next_message;
  };
  struct alignas(64) PartitionState {
    std::deque<QueuePair> pairs;
    std::map<std::tuple<GpuId, GpuId, std::uint16_t, std::uint32_t>, QueuePair*> index;
    Completions completions;
    const QueuePair* retries_exhausted = nullptr;
  };

  [[nodiscard]] std::uint32_t routes_of(const Edge& edge) const {
    return edges_->spreads(edge) ? edges_->ports(edge) : 1;
  }
  Time find_route(QueuePair& pair, std::uint32_t index) const;
  static void note_if_exhausted(PartitionState& state, const QueuePair& pair);
  void find_routes(PartitionState& state, QueuePair& pair) const;
  void make_ready(Shard& shard, QueuePair& pair, std::uint32_t end);
  void schedule(Shard& shard, QueuePair& pair);
  void schedule(Shard& shard, PortTurn& turn);
  void join_round(PortTurn& turn);
  void serve(Shard& shard, LinkId link);
  bool send_data(Shard& shard, LinkId link);
  void send_packet(Shard& shard, LinkId link, PortTurn& turn);
  void send_back(Shard& shard, const PortRoute& route, Packet packet);
  void receive_data(Shard& shard, const Packet& packet);
  void receive_ack(Shard& shard, const Packet& packet);
  void restart_timer(Shard& shard, QueuePair& pair) const;
  void check_timeout(Shard& shard, QueuePair& pair);

  const Fabric& fabric_;
  const PacketSpec& spec_;
  Transport transport_;
  Health health_;
  Ports& ports_;
  bool may_lose_;
  std::optional<EdgeRouter> edges_;
  IdVector<EndpointId, Nic> nics_;
  IdVector<PartitionId, PartitionState> states_;
};

}  // namespace closim
