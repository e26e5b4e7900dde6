// Puts a queue pair's packets back in order, and tells when a message that a transfer waits for is whole.
#pragma once

#include "sim/packet/send_queue.hpp"

namespace closim::packet {

using InputId = Id<struct InputTag>;

// What a message's arrival brings about. Either may be invalid.
struct Arrival {
  InputId feeds;
  EdgeRunId finishes;  // in the sender's partition
};

class ReceiveQueue {
 public:
  // For the message that ends at position `end` (see SendQueue).
  void expect(std::uint32_t end, Arrival arrival) { awaited_.push({end, arrival}); }

  // The first packet that has not arrived.
  [[nodiscard]] std::uint32_t expected() const { return expected_; }
  [[nodiscard]] bool has_gap() const { return !arrived_.empty(); }
  [[nodiscard]] bool has(std::uint32_t sequence) const {
    return sequence < expected_ ||
           (sequence - expected_ < arrived_.size() && arrived_[sequence - expected_] != 0);
  }
  // For a packet that it does not have.
  void accept(std::uint32_t sequence) {
    ++accepted_;
    if (sequence == expected_ && !has_gap()) {
      ++expected_;
      return;
    }
    while (arrived_.size() <= sequence - expected_) arrived_.push(0);
    arrived_[sequence - expected_] = 1;
    for (; has_gap() && arrived_[0] != 0; ++expected_) arrived_.pop();
  }
  // Visits the Arrival of each message that is now whole, or ends by position `done`, once.
  template <class Visit>
  void deliver(const Visit& visit, std::uint32_t done = 0) {
    for (; !awaited_.empty() && awaited_[0].end <= std::max(done, expected_ + skipped_); awaited_.pop())
      visit(awaited_[0].arrival);
  }
  // In any order.
  [[nodiscard]] std::uint32_t accepted() const { return accepted_; }
  void skip(std::uint32_t packets) { skipped_ += packets; }

 private:
  struct Awaited {
    std::uint32_t end;
    Arrival arrival;
  };

  std::uint32_t expected_ = 0;
  std::uint32_t accepted_ = 0;
  std::uint32_t skipped_ = 0;
  Fifo<std::uint8_t> arrived_;  // from expected_ to the highest that has
  Fifo<Awaited> awaited_;
};

}  // namespace closim::packet
