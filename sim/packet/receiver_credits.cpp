#include "sim/packet/receiver_credits.hpp"

namespace closim::packet {
namespace {

constexpr double payloads_per_grant = 4;
constexpr double share_of_port = 0.99;

// How far one running total is ahead of another.
double ahead_by(std::uint32_t total, std::uint32_t other) { return static_cast<std::int32_t>(total - other); }

}  // namespace

std::uint32_t SenderCredit::spend(std::uint32_t bytes, double backlog) {
  credit_ -= bytes;
  const double needed =
      std::max(std::min(backlog, most_) - credit_, speculating_ && backlog > 0 ? bytes : 0.0);
  return granted_ + static_cast<std::uint32_t>(needed);
}

void SenderCredit::on_answer(const Packet& answer) {
  if (speculating_) credit_ = std::min(credit_, 0.0);
  speculating_ = false;
  if (answer.kind != PacketKind::grant || ahead_by(answer.tag, granted_) <= 0) return;
  credit_ = std::min(credit_ + ahead_by(answer.tag, granted_), most_);
  granted_ = answer.tag;
}

bool CreditPacer::request(const Packet& packet, std::uint32_t route) {
  Account& account =
      accounts_.try_emplace({packet.queue_pair, route}, Account{packet.queue_pair, route}).first->second;
  account.traffic_class = packet.traffic_class;
  const bool wants_more = ahead_by(packet.tag, account.wanted) > 0;
  if (wants_more) account.wanted = packet.tag;
  if ((!wants_more && packet.kind != PacketKind::trimmed) || account.waiting) return false;
  account.waiting = true;
  waiting_.push(&account);
  if (running_) return false;
  running_ = true;
  return true;
}

std::optional<CreditPacer::Grant> CreditPacer::next_grant() {
  running_ = !waiting_.empty() || !topping_up_.empty();
  if (!running_) return std::nullopt;
  const bool asked_for = !waiting_.empty();
  Fifo<Account*>& queue = asked_for ? waiting_ : topping_up_;
  Account& account = *queue[0];
  queue.pop();
  double bytes = payloads_per_grant * path_.payload.real();
  if (asked_for) bytes = std::clamp(ahead_by(account.wanted, account.granted), 0.0, bytes);
  account.granted += static_cast<std::uint32_t>(bytes);

  const double ahead = ahead_by(account.granted, account.wanted);
  bool& stays = asked_for ? account.waiting : account.topping_up;
  stays = asked_for ? ahead < 0 : ahead >= 0 && ahead < path_.largest_window(path_.round_trip);
  if (stays) queue.push(&account);
  if (asked_for && !stays && !account.topping_up) {
    account.topping_up = true;
    topping_up_.push(&account);
  }
  // An empty grant still takes the time of a short packet.
  const double paced = std::max(bytes, path_.payload.real() / 4);
  return Grant{account.pair, account.route, account.traffic_class, account.granted,
               Time::from_seconds(paced / (share_of_port * path_.line_rate.bytes_per_second()))};
}

}  // namespace closim::packet
