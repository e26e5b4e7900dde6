// RCCC, Ultra Ethernet's credits: a receiver shares its port among its senders by granting bytes to each in
// turn. A data packet's `tag` is the total that its sender wants, and a grant's is the total so far, both
// modulo 2^32. The figures are uet-htsim's.
#pragma once

#include "sim/packet/queue_pair.hpp"

namespace closim::packet {

// What one port of a sender may send.
class SenderCredit {
 public:
  explicit SenderCredit(const PathProfile& path) : most_(path.largest_window(path.round_trip)) {}

  // After being idle, it sends a whole window without waiting. The first answer takes back what is left.
  void start() {
    credit_ = most_;
    speculating_ = true;
  }
  [[nodiscard]] bool allows() const { return credit_ > 0; }
  // Returns the packet's tag.
  std::uint32_t spend(std::uint32_t bytes, double backlog);
  void on_answer(const Packet& answer);
  // When no grant comes, one packet asks again.
  void allow_one() { credit_ = std::max(credit_, 1.0); }

 private:
  double most_;
  double credit_ = 0;
  std::uint32_t granted_ = 0;
  bool speculating_ = false;
};

// The grants of one receiving port. Once its senders have what they asked for, it hands out what they may
// need next.
class CreditPacer {
 public:
  struct Grant {
    QueuePair* pair;
    std::uint32_t route;
    std::uint8_t traffic_class;
    std::uint32_t total;
    Time takes;  // until the next
  };

  explicit CreditPacer(const PathProfile& path) : path_(path) {}

  // Notes a data packet or its trimmed header. Returns whether the pacer was stopped, and must now be run.
  bool request(const Packet& packet, std::uint32_t route);
  // With nothing to grant, it stops.
  std::optional<Grant> next_grant();

 private:
  struct Account {
    QueuePair* pair;
    std::uint32_t route;
    std::uint8_t traffic_class = 0;
    std::uint32_t wanted = 0;
    std::uint32_t granted = 0;
    bool waiting = false;  // these two say which queues it is in
    bool topping_up = false;
  };

  PathProfile path_;
  std::map<std::pair<const QueuePair*, std::uint32_t>, Account> accounts_;
  Fifo<Account*> waiting_;
  Fifo<Account*> topping_up_;
  bool running_ = false;
};

}  // namespace closim::packet
