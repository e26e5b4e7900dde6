#include "sim/packet/queue_pair.hpp"

#include <algorithm>

#include "base/diagnostics.hpp"

namespace closim {
namespace {

// RFC 6928.
constexpr double initial_window = 10;

}  // namespace

std::uint32_t Sender::post(Bytes bytes, Bytes payload, const Posting& posting) {
  const std::int64_t packets = std::max<std::int64_t>(divide_up(bytes.value, payload.value), 1);
  if (packets >= ~0U - posted_)
    throw StuckError("one queue pair would send over 4 billion packets; use the flow engine");
  const std::uint32_t first = std::exchange(posted_, posted_ + static_cast<std::uint32_t>(packets));
  messages_.push_back(
      {posting, first, posted_, static_cast<std::uint32_t>((bytes - payload * (packets - 1)).value)});
  return posted_;
}

void Sender::limit_window(std::uint32_t packets, bool congestion_window) {
  limit_ = packets;
  has_congestion_window_ = congestion_window;
  if (congestion_window) congestion_window_ = initial_window;
}

bool Sender::has_packet() {
  resend_next_ = std::max(resend_next_, acked_);
  while (resend_next_ < resend_end_ && arrived_early_.contains(resend_next_)) ++resend_next_;
  if (resend_next_ < resend_end_) return resend_next_ - acked_ < window();
  return next_ < released_ && !window_is_full();
}

std::pair<std::uint32_t, bool> Sender::take_packet() {
  return resend_next_ < resend_end_ ? std::pair(resend_next_++, true) : std::pair(next_++, false);
}

const Sender::Message& Sender::message_of(std::uint32_t sequence) const {
  return *std::ranges::upper_bound(messages_.begin() + static_cast<std::ptrdiff_t>(first_open_),
                                   messages_.end(), sequence, {}, &Message::end);
}

// Reno: the window halves once for each round of losses.
void Sender::note_loss() {
  if (!has_congestion_window_ || acked_ < recovered_at_) return;
  recovered_at_ = next_;
  congestion_window_ = slow_start_end_ = std::max(window() / 2.0, 2.0);
}

bool Sender::acknowledge(std::uint32_t expected, std::uint32_t answered, bool gap_is_loss) {
  const std::uint32_t fresh = expected > acked_ ? expected - acked_ : 0;
  acked_ += fresh;
  if (!arrived_early_.empty())
    arrived_early_.erase(arrived_early_.begin(), arrived_early_.lower_bound(acked_));
  if (has_congestion_window_ && acked_ >= recovered_at_ && congestion_window_ < limit_) {
    congestion_window_ += congestion_window_ < slow_start_end_ ? std::min<double>(fresh, congestion_window_)
                                                               : fresh / congestion_window_;
  }
  if (answered <= acked_) return fresh > 0;
  if (gap_is_loss && answered > resend_end_) {
    resend_end_ = answered;
    note_loss();
  }
  return arrived_early_.insert(answered).second || fresh > 0;
}

void Sender::go_back() {
  resend_next_ = acked_;
  resend_end_ = next_;
  note_loss();
}

void Sender::time_out() {
  // A read request may have been lost too.
  released_ = posted_;
  go_back();
  if (!has_congestion_window_) return;
  congestion_window_ = 1;
  recovered_at_ = acked_;
}

std::optional<EdgeRunId> Sender::pop_finished() {
  if (first_open_ == messages_.size() || messages_[first_open_].end > acked_) return std::nullopt;
  const EdgeRunId owner = messages_[first_open_++].owner;
  if (2 * first_open_ >= messages_.size()) {
    messages_.erase(messages_.begin(),
                    messages_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_open_, 0)));
  }
  return owner;
}

Receiver::Reply Receiver::receive(const Packet& packet, bool keeps_early, std::vector<InputId>& fed) {
  if (packet.sequence < expected_) return Reply::ack;
  if (packet.sequence > expected_) {
    if (!keeps_early) return std::exchange(nak_sent_, true) ? Reply::none : Reply::nak;
    early_.emplace(packet.sequence, packet.tag);
    return Reply::ack;
  }
  nak_sent_ = false;
  const bool fills_gap = !early_.empty();
  for (InputId feeds{packet.tag};; early_.erase(early_.begin())) {
    ++expected_;
    if (feeds.valid()) fed.push_back(feeds);
    if (early_.empty() || early_.begin()->first != expected_) break;
    feeds = early_.begin()->second;
  }
  return packet.wants_ack || packet.marked || fills_gap ? Reply::ack : Reply::none;
}

bool QueuePair::keeps_up(const PortTurn& turn) const {
  if (turn.suspect) return turn.unanswered == 0 && !sender.repeats_next();
  const auto backlog = [this](const PortTurn& of) { return of.unanswered / routes[of.route].rate_share; };
  double lead = 0;
  int others = 0;
  for (const PortTurn& other : turns) {
    if (&other == &turn || !routes[other.route].live || other.suspect) continue;
    lead += backlog(turn) - backlog(other);
    ++others;
  }
  return lead <= static_cast<double>(routes[turn.route].round_trip_packets) * others;
}

void QueuePair::suspect_silent_routes() {
  const bool some_answer = std::ranges::any_of(turns, [this](const PortTurn& turn) {
    return routes[turn.route].live && !turn.suspect && turn.unanswered == 0;
  });
  for (PortTurn& turn : turns)
    turn.suspect = (std::exchange(turn.unanswered, 0) > 0 || turn.suspect) && some_answer;
}

}  // namespace closim
