// The hosts' ports: they cut messages into packets, take their queue pairs in turn, and carry the answers.
#pragma once

#include "sim/packet/connections.hpp"
#include "sim/packet/ports.hpp"
#include "sim/packet/receiver_credits.hpp"

namespace closim::packet {

class Nics {
 public:
  // What the transfers must hear of, after each event.
  struct Completions {
    std::vector<EdgeRunId> finished;  // once for each message
    std::vector<InputId> fed;         // once for each message that has come in for it
  };

  // `may_lose` turns timeouts on. Without them, a deadlock shows as a run with no event left.
  Nics(const Network& network, Ports& ports, Connections& connections, std::uint32_t partitions,
       bool may_lose);

  // Its first packet can leave after `cost`.
  void post(Shard& shard, QueuePair& pair, Bytes bytes, Time cost, const Posting& posting, Arrival arrival);
  void handle(Shard& shard, const Event& event);
  Completions& completions(PartitionId partition) { return states_[partition].completions; }

  // Between windows: tells the receivers of the new messages.
  void exchange(PartitionSet ran);

 private:
  struct alignas(32) Nic {
    PortTurn* first = nullptr;
    PortTurn* last = nullptr;
    Time next_message;
    std::unique_ptr<CreditPacer> pacer;
  };
  struct Announcement {
    QueuePair* pair;
    std::uint32_t end;
    Arrival arrival;
  };
  struct alignas(64) PartitionState {
    Completions completions;
    std::vector<Announcement> announcements;
  };

  void make_ready(Shard& shard, QueuePair& pair, std::uint32_t end);
  void schedule(Shard& shard, QueuePair& pair);
  void schedule(Shard& shard, PortTurn& turn);
  void join_round(PortTurn& turn);
  void serve(Shard& shard, LinkId link);
  bool send_data(Shard& shard, LinkId link);
  [[nodiscard]] Time gap_after(Bytes payload, const Posting& posting, const QueuePair& pair) const;
  void send_packet(Shard& shard, LinkId link, PortTurn& turn);
  void send_back(Shard& shard, const PortRoute& route, Packet packet);
  void receive(Shard& shard, LinkId link, const Packet& packet);
  void receive_data(Shard& shard, const Packet& packet);
  void receive_answer(Shard& shard, const Packet& packet);
  void grant(Shard& shard, EndpointId port);
  void start_timer(Shard& shard, QueuePair& pair, Time from) const;
  void check_timeout(Shard& shard, QueuePair& pair);

  const PacketSpec& spec_;
  Transport transport_;
  Ports& ports_;
  Connections& connections_;
  bool may_lose_;
  IdVector<EndpointId, Nic> nics_;
  IdVector<PartitionId, PartitionState> states_;
};

}  // namespace closim::packet
