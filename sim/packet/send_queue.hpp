// The messages that are posted to a queue pair, as a row of packets. A packet's *position* counts all before
// it, and its sequence number only those that are simulated, so the two differ once some are skipped.
#pragma once

#include "base/fifo.hpp"
#include "sim/network/transport.hpp"

namespace closim::packet {

using EdgeRunId = Id<struct EdgeRunTag>;

// What the transfer says about a message.
struct Posting {
  EdgeRunId owner;  // to tell when it is acknowledged; may be invalid
  float nic_load = 1;
  std::uint8_t traffic_class = 0;

  float seconds_per_byte = 0;  // the least that its queue pair takes
  std::uint32_t window = ~0U;  // the most packets that the library has in flight on it
};

class SendQueue {
 public:
  struct Message : Posting {
    std::uint32_t first;  // positions
    std::uint32_t end;
    std::uint32_t last_payload;
  };
  // The part of a message that one packet holds.
  struct Segment {
    const Message& message;
    bool first;
    bool last;
  };

  // Returns the message's end. It waits until release() is given that.
  std::uint32_t post(Bytes bytes, const Transport& transport, const Posting& posting) {
    const std::int64_t packets = transport.packets(bytes);
    if (packets >= ~0U - posted_)
      throw StuckError("one queue pair would send over 4 billion packets; use the flow engine");
    const std::uint32_t end = posted_ + static_cast<std::uint32_t>(packets);
    const Bytes last_payload = bytes - transport.payload * (packets - 1);
    messages_.push({posting, posted_, end, static_cast<std::uint32_t>(last_payload.value)});
    posted_ = end;
    return end;
  }
  [[nodiscard]] const Message& newest() const { return messages_[messages_.size() - 1]; }
  [[nodiscard]] std::uint32_t window() const { return messages_.empty() ? ~0U : messages_[0].window; }
  void release(std::uint32_t end) { released_ = std::max(released_, end); }
  void release_all() { released_ = posted_; }

  [[nodiscard]] bool has_new_packet() const { return next_ + skipped_ < released_; }
  std::uint32_t take_new_packet() { return next_++; }
  [[nodiscard]] Segment segment(std::uint32_t sequence) const {
    const std::uint32_t position = sequence + skipped_;
    const Message& message = *std::ranges::upper_bound(messages_, position, {}, &Message::end);
    return {.message = message, .first = position == message.first, .last = position + 1 == message.end};
  }
  // All packets before next() have been sent, and all before acked() are known to have arrived.
  [[nodiscard]] std::uint32_t next() const { return next_; }
  [[nodiscard]] std::uint32_t acked() const { return acked_; }
  [[nodiscard]] std::uint32_t unsent() const { return posted_ - skipped_ - next_; }
  void acknowledge(std::uint32_t packets) { acked_ += packets; }
  // Appends the owner of each message that is now wholly acknowledged, or ends by position `done`, once.
  void finish(std::vector<EdgeRunId>& finished, std::uint32_t done = 0) {
    const std::uint32_t acknowledged = acked_ + skipped_;
    for (std::size_t i = 0; i < messages_.size() && messages_[i].end <= std::max(done, acknowledged); ++i) {
      if (messages_[i].owner.valid()) finished.push_back(messages_[i].owner);
      messages_[i].owner = {};
    }
    while (!messages_.empty() && messages_[0].end <= acknowledged) messages_.pop();
  }

  [[nodiscard]] std::uint32_t posted() const { return posted_; }
  [[nodiscard]] std::uint32_t skipped() const { return skipped_; }
  // Takes out unsent packets. Those in flight then stand for later positions.
  void skip(std::uint32_t packets) {
    CLOSIM_ASSERT(packets <= unsent());
    skipped_ += packets;
  }

  [[nodiscard]] bool idle() const { return acked_ + skipped_ == posted_; }

 private:
  std::uint32_t posted_ = 0;
  std::uint32_t released_ = 0;
  std::uint32_t next_ = 0;
  std::uint32_t acked_ = 0;
  std::uint32_t skipped_ = 0;
  Fifo<Message> messages_;
};

}  // namespace closim::packet
