// The reliable connection of InfiniBand and RoCE. With Reno's congestion window it serves for TCP too.
// An acknowledgment's `tag` is the first packet that has not arrived.

#include "sim/packet/transports.hpp"

namespace closim::packet {
namespace {

// RFC 6928.
constexpr double initial_window = 10;

class alignas(64) ReliableSender final : public Sender {
 public:
  ReliableSender(QueuePair& pair, const PacketSpec& spec, const Transport& transport, bool reorders)
      : pair_(pair),
        ack_every_(spec.ack_every),
        gap_is_loss_(!reorders),
        has_congestion_window_(transport.is_tcp()),
        ports_(pair.routes.size() > 1 ? pair.routes.size() : 0) {
    if (has_congestion_window_) congestion_window_ = initial_window;
    if (!transport.window) return;
    // Each port brings a window.
    const std::int64_t packets = std::max<std::int64_t>(transport.window->value / transport.payload.value, 1);
    limit_ = static_cast<std::uint32_t>(std::min<std::int64_t>(packets * size32(pair.routes), ~0U));
  }

  bool has_packet(const PortTurn& turn, Time /*now*/) override {
    const SendQueue& queue = pair_.send_queue;
    resend_next_ = std::max(resend_next_, queue.acked());
    while (repeats_next() && arrived_early_.contains(resend_next_)) ++resend_next_;
    return (repeats_next() ? resend_next_ - queue.acked() < window()
                           : queue.has_new_packet() && !window_is_full()) &&
           (ports_.empty() || keeps_up(turn.route));
  }

  void take_packet(Packet& packet) override {
    packet.repeated = repeats_next();
    packet.sequence = packet.repeated ? resend_next_ : pair_.send_queue.take_new_packet();
    if (packet.repeated) ++resend_next_;
  }

  void on_send(const PortTurn& turn, Packet& packet, Time /*now*/) override {
    if (!ports_.empty()) ++ports_[turn.route].unanswered;
    if (packet.repeated || !ports_.empty() || window_is_full() || (packet.sequence + 1) % ack_every_ == 0)
      packet.wants_ack = true;
  }

  bool on_answer(const PortTurn& turn, const Packet& answer, Time now) override {
    if (!ports_.empty()) ports_[turn.route] = {.unanswered = std::max(ports_[turn.route].unanswered, 1U) - 1};
    if (turn.control) turn.control->on_ack({.now = now, .marked = answer.marked});
    const bool news = acknowledge(answer.tag, answer.sequence);
    if (answer.kind == PacketKind::nak) go_back();
    return news;
  }

  Time on_timeout(Time overdue, Time now) override {
    if (pair_.waiting_since > overdue) return pair_.waiting_since;
    // A read request may have been lost too.
    pair_.send_queue.release_all();
    go_back();
    if (has_congestion_window_) {
      congestion_window_ = 1;
      recovery_point_ = pair_.send_queue.acked();
    }
    suspect_silent_ports();
    return now;
  }

  void on_new_routes() override {
    for (PortState& port : ports_) port.suspect = false;
  }

 private:
  struct PortState {
    std::uint32_t unanswered = 0;
    bool suspect = false;  // it lost packets, and has not been answered since
  };

  [[nodiscard]] bool repeats_next() const { return resend_next_ < resend_end_; }
  [[nodiscard]] std::uint32_t window() const {
    return std::min({limit_, pair_.send_queue.window(), static_cast<std::uint32_t>(congestion_window_)});
  }
  [[nodiscard]] bool window_is_full() const {
    return pair_.send_queue.next() - pair_.send_queue.acked() >= window();
  }
  [[nodiscard]] bool is_trusted(std::uint32_t route) const {
    return pair_.routes[route].live && !ports_[route].suspect;
  }

  // Reno: the window halves once for each round of losses.
  void note_loss() {
    if (!has_congestion_window_ || pair_.send_queue.acked() < recovery_point_) return;
    recovery_point_ = pair_.send_queue.next();
    slow_start_threshold_ = std::max(window() / 2.0, 2.0);
    congestion_window_ = slow_start_threshold_;
  }

  // `answered` arrived, and so did all before `expected`. Returns whether that is news.
  bool acknowledge(std::uint32_t expected, std::uint32_t answered) {
    SendQueue& queue = pair_.send_queue;
    const std::uint32_t fresh = expected > queue.acked() ? expected - queue.acked() : 0;
    queue.acknowledge(fresh);
    if (!arrived_early_.empty())
      arrived_early_.erase(arrived_early_.begin(), arrived_early_.lower_bound(queue.acked()));
    if (has_congestion_window_ && queue.acked() >= recovery_point_ && congestion_window_ < limit_) {
      congestion_window_ += congestion_window_ < slow_start_threshold_
                                ? std::min<double>(fresh, congestion_window_)
                                : fresh / congestion_window_;
    }
    if (answered <= queue.acked()) return fresh > 0;
    if (gap_is_loss_ && answered > resend_end_) {
      resend_end_ = answered;
      note_loss();
    }
    return arrived_early_.insert(answered).second || fresh > 0;
  }

  void go_back() {
    resend_next_ = pair_.send_queue.acked();
    resend_end_ = pair_.send_queue.next();
    note_loss();
  }

  // Whether the port may take a packet. It may not be over a round trip's packets behind the mean of the
  // others, so a slow plane gets only what it delivers. A suspect one sends one new packet at a time.
  [[nodiscard]] bool keeps_up(std::uint32_t route) const {
    if (ports_[route].suspect) return ports_[route].unanswered == 0 && !repeats_next();
    const auto backlog = [this](std::uint32_t of) {
      return ports_[of].unanswered / pair_.routes[of].rate_share;
    };
    double excess = 0;
    int others = 0;
    for (std::uint32_t other = 0; other < ports_.size(); ++other) {
      if (other == route || !is_trusted(other)) continue;
      excess += backlog(route) - backlog(other);
      ++others;
    }
    return excess <= static_cast<double>(pair_.routes[route].round_trip_packets) * others;
  }

  void suspect_silent_ports() {
    bool some_answer = false;
    for (std::uint32_t route = 0; route < ports_.size(); ++route)
      some_answer = some_answer || (is_trusted(route) && ports_[route].unanswered == 0);
    for (PortState& port : ports_) port = {.suspect = (port.unanswered > 0 || port.suspect) && some_answer};
  }

  QueuePair& pair_;
  std::uint32_t ack_every_;
  std::uint32_t resend_next_ = 0;
  std::uint32_t resend_end_ = 0;
  std::uint32_t limit_ = ~0U;
  std::uint32_t recovery_point_ = 0;  // losses before this are part of the last one
  bool gap_is_loss_;
  bool has_congestion_window_;
  double congestion_window_ = ~0U;
  double slow_start_threshold_ = ~0U;
  std::vector<PortState> ports_;  // by route, where there are several
  std::set<std::uint32_t> arrived_early_;
};

class ReliableReceiver final : public Receiver {
 public:
  ReliableReceiver(ReceiveQueue& queue, bool selective) : queue_(queue), selective_(selective) {}

  void receive(const Packet& packet, std::uint32_t /*route*/, Answers& answers) override {
    const bool in_order = packet.sequence == queue_.expected();
    const bool usual = in_order && !queue_.has_gap();
    PacketKind kind = PacketKind::ack;
    if (!selective_ && packet.sequence > queue_.expected()) {
      if (nak_sent_) return;
      nak_sent_ = true;
      kind = PacketKind::nak;
    } else if (!queue_.has(packet.sequence)) {
      queue_.accept(packet.sequence);
      if (in_order) nak_sent_ = false;
    }
    if (!usual || packet.wants_ack || packet.marked)
      answers.push_back(
          Packet{.sequence = selective_ ? packet.sequence : 0, .tag = queue_.expected(), .kind = kind});
  }

 private:
  ReceiveQueue& queue_;
  bool selective_;
  bool nak_sent_ = false;
};

}  // namespace

void open_reliable_connection(QueuePair& pair, const PacketSpec& spec, const Transport& transport,
                              bool reorders) {
  pair.sender = std::make_unique<ReliableSender>(pair, spec, transport, reorders);
  pair.receiver =
      std::make_unique<ReliableReceiver>(pair.receive_queue, spec.recovery == Recovery::selective);
}

}  // namespace closim::packet
