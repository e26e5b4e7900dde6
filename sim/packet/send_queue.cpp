#include "sim/packet/send_queue.hpp"

#include "base/diagnostics.hpp"

namespace closim::packet {

std::uint32_t SendQueue::post(Bytes bytes, const Transport& transport, const Posting& posting) {
  const std::int64_t packets = transport.packets(bytes);
  if (packets >= ~0U - posted_)
    throw StuckError("one queue pair would send over 4 billion packets; use the flow engine");
  const std::uint32_t first = std::exchange(posted_, posted_ + static_cast<std::uint32_t>(packets));
  messages_.push({posting, first, posted_,
                  static_cast<std::uint32_t>((bytes - transport.payload * (packets - 1)).value)});
  return posted_;
}

SendQueue::Segment SendQueue::segment(std::uint32_t sequence) const {
  const std::uint32_t position = sequence + skipped_;
  const Message& message = *std::ranges::upper_bound(messages_, position, {}, &Message::end);
  return {message, position == message.first, position + 1 == message.end};
}

void SendQueue::finish(std::vector<EdgeRunId>& finished, std::uint32_t done) {
  const std::uint32_t acknowledged = acked_ + skipped_;
  for (std::size_t i = 0; i < messages_.size() && messages_[i].end <= std::max(done, acknowledged); ++i) {
    if (const EdgeRunId owner = std::exchange(messages_[i].owner, {}); owner.valid())
      finished.push_back(owner);
  }
  while (!messages_.empty() && messages_[0].end <= acknowledged) messages_.pop();
}

}  // namespace closim::packet
