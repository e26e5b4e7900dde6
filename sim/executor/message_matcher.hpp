// Pairs a TP group's messages with its receives, in order, whichever comes first.
#pragma once

#include "sim/executor/critical_path.hpp"

namespace closim::inline executor {

// A message that no one has asked for yet, or a receive that waits for its message.
struct UnmatchedMessage {
  // Beside a TP group's id, a sender may be these.
  static constexpr TpGroupId signal = {};
  static constexpr TpGroupId anyone{TpGroupId::none - 1};

  TpGroupId sender;
  std::uint32_t tag;
  OpId receive;  // invalid for a message
  CriticalPath critical_path;
};

class MessageMatcher {
 public:
  // Takes out the earliest entry that pairs with this one, or else keeps this one.
  std::optional<UnmatchedMessage> match(const UnmatchedMessage& entry);

  [[nodiscard]] std::vector<UnmatchedMessage> waiting_receives() const;

 private:
  struct Held {
    UnmatchedMessage entry;
    std::uint64_t order;
  };
  using Queue = std::multimap<std::pair<TpGroupId, std::uint32_t>, Held>;

  Queue::iterator find_receive(const UnmatchedMessage& message);
  Queue::iterator find_message(const UnmatchedMessage& receive);

  Queue messages_;
  Queue receives_;
  std::uint64_t held_so_far_ = 0;
};

}  // namespace closim::inline executor
