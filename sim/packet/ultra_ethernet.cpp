// Ultra Ethernet's reliable, unordered delivery, after the consortium's simulator (ultraethernet/uet-htsim
// at 40ccb05). Each packet takes its own path, and only those that are trimmed or time out are sent again.
#include <queue>

#include "sim/packet/path_choice.hpp"
#include "sim/packet/receiver_credits.hpp"
#include "sim/packet/transports.hpp"

namespace closim::packet {
namespace {

// An acknowledgment's `tag` names up to four more packets, each by its distance from the one answered.
using AlsoArrived = std::array<std::int8_t, 4>;
// In place of a `to_expected` that does not fit.
constexpr std::int16_t unknown_distance = std::numeric_limits<std::int16_t>::min();

// Each check of the timer looks at every open packet, so there are at most this many.
constexpr std::int64_t checks_per_timeout = 16;

class alignas(64) UltraEthernetSender final : public Sender {
 public:
  UltraEthernetSender(QueuePair& pair, const NetworkSpec& network, const PathProfile& path)
      : pair_(pair),
        full_packet_(path.packet.real()),
        round_trip_(path.round_trip),
        hold_down_(network.packet.path_choice == PathChoice::reps ? PathChooser::freeze : Time{}) {
    if (network.window) limit_ = std::max(std::floor(*network.window / network.payload), 1.0) * full_packet_;
    for (const PortRoute& route : pair.routes) {
      PortState& port = ports_.emplace_back(PortState{{network.packet.path_choice, route.flow}});
      if (network.packet.congestion_control->receiver_credits) port.credit.emplace(path);
    }
  }

  bool has_packet(const PortTurn& turn, Time now) override {
    while (!lost_.empty() && !is(lost_.top(), State::lost)) lost_.pop();
    PortState& port = ports_[turn.route];
    if ((lost_.empty() && !pair_.send_queue.has_new_packet()) || !has_room(turn)) return false;
    if (port.credit && records_.empty()) port.credit->start();
    if (port.credit && !port.credit->allows()) return false;
    // A suspect port is held down, and then tries one new packet at a time.
    return !port.suspect || !trusts_a_port() ||
           (lost_.empty() && port.in_flight == 0 && now >= port.down_until);
  }

  void take_packet(Packet& packet) override {
    packet.repeated = !lost_.empty();
    if (packet.repeated) {
      packet.sequence = lost_.top();
      lost_.pop();
    } else {
      packet.sequence = pair_.send_queue.take_new_packet();
      records_.push({});
    }
  }

  // It asks for an acknowledgment unless more packets will follow soon, which would bring one.
  void on_send(const PortTurn& turn, Packet& packet, Time now) override {
    PortState& port = ports_[turn.route];
    Record& record = record_of(packet.sequence);
    record = {.sent = now,
              .bytes = packet.bytes,
              .route = static_cast<std::uint16_t>(turn.route),
              .sends = static_cast<std::uint8_t>(std::min(record.sends + 1, 3))};
    port.in_flight += packet.bytes;
    packet.flow ^= port.chooser.next();
    if (port.credit) {
      const double backlog = (pair_.send_queue.unsent() + size32(lost_)) * full_packet_ / pair_.live_routes;
      packet.tag = port.credit->spend(packet.bytes, std::min(backlog, window(turn) + full_packet_));
    }
    if (packet.repeated || port.in_flight + full_packet_ >= window(turn) || port.suspect ||
        now >= port.ask_again_at || (port.credit && !port.credit->allows()))
      packet.wants_ack = true;
    port.asked = packet.wants_ack;
    port.ask_again_at = now + round_trip_;
  }

  bool on_answer(const PortTurn& turn, const Packet& answer, Time now) override {
    PortState& port = ports_[turn.route];
    port.suspect = false;
    port.answered_at = now;
    if (port.credit) port.credit->on_answer(answer);
    if (answer.kind == PacketKind::ack) on_ack(turn, answer, now);
    if (answer.kind == PacketKind::nak && is(answer.sequence, State::in_flight)) {
      const Record& record = record_of(answer.sequence);
      if (turn.control)
        turn.control->on_trim({.now = now,
                               .marked = true,
                               .bytes = static_cast<double>(record.bytes),
                               .in_flight = port.in_flight,
                               .round_trip = now - record.sent,
                               .last_hop = answer.last_hop});
      declare_lost(answer.sequence);
    }
    // A trim at the receiver's own port is no fault of the path.
    if (answer.kind == PacketKind::ack || answer.last_hop)
      port.chooser.on_ack(static_cast<std::uint8_t>(~answer.flow ^ pair_.routes[turn.route].flow),
                          answer.marked, now);
    return true;
  }

  Time on_timeout(Time overdue, Time now) override {
    Time oldest = now;
    for (std::uint32_t index = 0; index < records_.size(); ++index) {
      const Record& record = records_[index];
      if (record.state != State::in_flight) continue;
      if (record.sent > overdue) {
        oldest = std::min(oldest, record.sent);
        continue;
      }
      PortState& port = ports_[record.route];
      port.chooser.on_timeout(now);
      port.suspect = port.suspect || port.answered_at <= record.sent + round_trip_;
      port.down_until = now + hold_down_;
      if (CongestionControl* const control = pair_.turns[record.route].control.get())
        control->on_timeout(record.bytes);
      declare_lost(pair_.send_queue.acked() + index);
    }
    for (PortState& port : ports_) {
      if (port.credit && port.in_flight == 0 && port.answered_at <= overdue) port.credit->allow_one();
    }
    return std::max(oldest, overdue + (now - overdue) / checks_per_timeout);
  }

  void on_new_routes() override {
    for (PortState& port : ports_) port.suspect = false;
  }

 private:
  enum class State : std::uint8_t { in_flight, lost, arrived };
  struct Record {
    Time sent;
    std::uint32_t bytes = 0;
    std::uint16_t route = 0;
    State state = State::in_flight;
    std::uint8_t sends = 0;  // it stops counting at 3
  };
  struct PortState {
    PathChooser chooser;
    double in_flight = 0;  // bytes
    double arrived = 0;    // bytes that its congestion control has yet to hear of
    bool asked = true;     // its last packet wanted an acknowledgment
    Time ask_again_at = {};
    Time answered_at = {};
    bool suspect = false;  // it lost a packet, and nothing sent later has been answered
    Time down_until = {};
    std::optional<SenderCredit> credit = {};
  };

  Record& record_of(std::uint32_t sequence) { return records_[sequence - pair_.send_queue.acked()]; }
  bool is(std::uint32_t sequence, State state) {
    return sequence >= pair_.send_queue.acked() && record_of(sequence).state == state;
  }
  [[nodiscard]] double window(const PortTurn& turn) const {
    return turn.control ? std::min(limit_, turn.control->window()) : limit_;
  }
  // If the window has shrunk, one more packet must ask for the acknowledgments that would open it.
  [[nodiscard]] bool has_room(const PortTurn& turn) const {
    return ports_[turn.route].in_flight + full_packet_ <= window(turn) || !ports_[turn.route].asked;
  }
  [[nodiscard]] bool trusts_a_port() const {
    return std::ranges::any_of(pair_.turns, [this](const PortTurn& turn) {
      return pair_.routes[turn.route].live && !ports_[turn.route].suspect;
    });
  }

  void declare_lost(std::uint32_t sequence) {
    Record& record = record_of(sequence);
    ports_[record.route].in_flight -= record.bytes;
    record.state = State::lost;
    lost_.push(sequence);
  }

  void note_arrival(std::uint32_t sequence) {
    if (sequence < pair_.send_queue.acked() || is(sequence, State::arrived)) return;
    Record& record = record_of(sequence);
    if (record.state == State::in_flight) ports_[record.route].in_flight -= record.bytes;
    ports_[record.route].arrived += record.bytes;
    record.state = State::arrived;
  }

  void on_ack(const PortTurn& turn, const Packet& ack, Time now) {
    // A round trip counts only if it is plain which copy of the packet was answered, and that was a full one.
    std::optional<Time> round_trip;
    if (is(ack.sequence, State::in_flight) && record_of(ack.sequence).sends == (ack.repeated ? 2 : 1) &&
        record_of(ack.sequence).bytes >= full_packet_)
      round_trip = now - record_of(ack.sequence).sent;
    SendQueue& queue = pair_.send_queue;
    for (const std::int8_t distance : std::bit_cast<AlsoArrived>(ack.tag))
      note_arrival(ack.sequence + static_cast<std::uint32_t>(distance));
    note_arrival(ack.sequence);
    const std::uint32_t expected =
        ack.to_expected == unknown_distance ? 0 : ack.sequence + static_cast<std::uint32_t>(ack.to_expected);
    while (!records_.empty() && (queue.acked() < expected || records_[0].state == State::arrived)) {
      note_arrival(queue.acked());
      records_.pop();
      queue.acknowledge(1);
    }
    PortState& port = ports_[turn.route];
    if (!turn.control) return;
    turn.control->on_ack({now, ack.marked, port.arrived, port.in_flight, round_trip});
    port.arrived = 0;
  }

  QueuePair& pair_;
  double full_packet_;
  double limit_ = std::numeric_limits<double>::infinity();  // of each port's window
  Time round_trip_;
  Time hold_down_;
  Fifo<Record> records_;  // from the first packet that is not acknowledged
  // Some may have arrived since.
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> lost_;
  boost::container::small_vector<PortState, 1> ports_;  // by route
};

class alignas(64) UltraEthernetReceiver final : public Receiver {
 public:
  UltraEthernetReceiver(QueuePair& pair, std::uint32_t ack_every)
      : queue_(pair.receive_queue),
        most_delayed_(std::min<std::size_t>(ack_every - 1, std::tuple_size_v<AlsoArrived>)),
        delayed_(pair.routes.size()) {}

  void receive(const Packet& packet, std::uint32_t route, Answers& answers) override {
    const bool duplicate = queue_.has(packet.sequence);
    Delayed& delayed = delayed_[route];
    if (!duplicate && packet.kind == PacketKind::trimmed) {
      // Its request for an acknowledgment stands, also for the data that it has overtaken.
      if (packet.wants_ack) {
        prompt_until_ = std::max(prompt_until_, packet.sequence);
        for (const std::uint32_t sequence : delayed) answers.push_back(ack_of(sequence, {}));
        delayed.clear();
      }
      return answers.push_back(
          Packet{.sequence = packet.sequence, .kind = PacketKind::nak, .last_hop = packet.last_hop});
    }
    if (!duplicate) queue_.accept(packet.sequence);
    // A request that overtook other packets is answered again once they are in.
    const bool asked = packet.wants_ack || packet.sequence < prompt_until_ || (asked_ && !queue_.has_gap());
    asked_ = (asked_ || packet.wants_ack) && queue_.has_gap();
    if (!duplicate && !asked && !packet.marked && delayed.size() < most_delayed_)
      return delayed.push_back(packet.sequence);

    AlsoArrived also = {};
    for (std::size_t index = 0; index < delayed.size(); ++index) {
      const std::int64_t distance = std::int64_t{delayed[index]} - packet.sequence;
      if (std::in_range<std::int8_t>(distance)) {
        also.at(index) = static_cast<std::int8_t>(distance);
      } else if (delayed[index] >= queue_.expected()) {
        answers.push_back(ack_of(delayed[index], {}));
      }
    }
    delayed.clear();
    answers.push_back(ack_of(packet.sequence, also));
    answers.back().repeated = packet.repeated;
  }

 private:
  using Delayed = boost::container::static_vector<std::uint32_t, std::tuple_size_v<AlsoArrived>>;

  [[nodiscard]] Packet ack_of(std::uint32_t sequence, AlsoArrived also) const {
    const std::int64_t distance = std::int64_t{queue_.expected()} - sequence;
    return Packet{.sequence = sequence,
                  .tag = std::bit_cast<std::uint32_t>(also),
                  .kind = PacketKind::ack,
                  .to_expected = static_cast<std::int16_t>(std::clamp<std::int64_t>(
                      distance, unknown_distance, std::numeric_limits<std::int16_t>::max()))};
  }

  ReceiveQueue& queue_;
  std::size_t most_delayed_;
  bool asked_ = false;
  std::uint32_t prompt_until_ = 0;                      // earlier packets are acknowledged at once
  boost::container::small_vector<Delayed, 1> delayed_;  // by route: the packets that await an acknowledgment
};

}  // namespace

void open_ultra_ethernet(QueuePair& pair, const NetworkSpec& network, const PathProfile& path) {
  pair.sender = std::make_unique<UltraEthernetSender>(pair, network, path);
  // On a short or slow path, a window of a few packets would stall while they wait for one acknowledgment.
  double window = path.largest_window(pair.round_trip);
  if (network.window) window = std::min(window, network.window->real());
  const auto quarter = static_cast<std::uint32_t>(std::max(window / path.packet.real() / 4, 1.0));
  pair.receiver = std::make_unique<UltraEthernetReceiver>(pair, std::min(network.packet.ack_every, quarter));
}

}  // namespace closim::packet
