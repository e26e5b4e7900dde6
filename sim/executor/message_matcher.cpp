#include "sim/executor/message_matcher.hpp"

namespace closim::inline executor {
namespace {

template <class Queue>
auto first_of(Queue& entries, TpGroupId sender, std::uint32_t tag) {
  const auto found = entries.lower_bound({sender, tag});
  return found != entries.end() && found->first == std::pair(sender, tag) ? found : entries.end();
}

template <class Queue, class Place>
void keep_earlier(Queue& entries, Place& best, Place other) {
  if (other != entries.end() && (best == entries.end() || other->second.order < best->second.order))
    best = other;
}

}  // namespace

MessageMatcher::Queue::iterator MessageMatcher::find_receive(const UnmatchedMessage& message) {
  auto best = receives_.end();
  for (const TpGroupId sender : {message.sender, UnmatchedMessage::anyone}) {
    for (const std::uint32_t tag : {message.tag, any_tag})
      keep_earlier(receives_, best, first_of(receives_, sender, tag));
  }
  return best;
}

MessageMatcher::Queue::iterator MessageMatcher::find_message(const UnmatchedMessage& receive) {
  if (receive.sender != UnmatchedMessage::anyone && receive.tag != any_tag)
    return first_of(messages_, receive.sender, receive.tag);
  auto best = messages_.end();
  for (auto held = messages_.begin(); held != messages_.end(); held = messages_.upper_bound(held->first)) {
    const auto [sender, tag] = held->first;
    if ((receive.sender == UnmatchedMessage::anyone || receive.sender == sender) &&
        (receive.tag == any_tag || receive.tag == tag))
      keep_earlier(messages_, best, held);
  }
  return best;
}

std::optional<UnmatchedMessage> MessageMatcher::match(const UnmatchedMessage& entry) {
  const bool receives = entry.receive.valid();
  Queue& others = receives ? messages_ : receives_;
  const auto other = receives ? find_message(entry) : find_receive(entry);
  if (other != others.end()) return others.extract(other).mapped().entry;
  Queue& own = receives ? receives_ : messages_;
  own.emplace(std::pair(entry.sender, entry.tag), Held{entry, held_so_far_});
  ++held_so_far_;
  return std::nullopt;
}

std::vector<UnmatchedMessage> MessageMatcher::waiting_receives() const {
  std::vector<UnmatchedMessage> entries;
  entries.reserve(receives_.size());
  for (const auto& [key, held] : receives_) entries.push_back(held.entry);
  return entries;
}

}  // namespace closim::inline executor
