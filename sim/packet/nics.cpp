#include "sim/packet/nics.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace closim {
namespace {

constexpr Time rdma_timeout = Time::nanoseconds(1'000'000);
constexpr Time tcp_timeout = Time::nanoseconds(200'000'000);  // Linux's least
constexpr std::uint32_t most_doublings = 4;
constexpr std::uint32_t most_timeouts = 64;

LinkId sending_link(const PortTurn& turn) { return up_link(turn.pair->routes[turn.route].source); }
// For the timers of the whole pair.
LinkId sending_link(const QueuePair& pair) { return up_link(pair.routes[0].source); }

bool has_packet_for(const PortTurn& turn) {
  QueuePair& pair = *turn.pair;
  return pair.sender.has_packet() &&
         (pair.routes.size() == 1 || (pair.routes[turn.route].live && pair.keeps_up(turn)));
}

// An acknowledgment would circle for good. One that meets a dead end is dropped, and the sender times out.
bool loops_on_the_way_back(const Router& router, const EdgeRouter::Route& route) {
  std::vector<LinkId> path;
  if (router.traits().valley_free ||
      router.append_path(route.destination.endpoint, {route.source, route.destination.queue_pair},
                         ~route.flow, path))
    return false;
  std::ranges::sort(path);
  return std::ranges::adjacent_find(path) != path.end();
}

}  // namespace

Nics::Nics(const Network& network, Ports& ports, std::uint32_t partitions, bool may_lose)
    : fabric_(network.router->fabric()),
      spec_(network.spec.packet),
      transport_(network.transport),
      health_(network.health),
      ports_(ports),
      may_lose_(may_lose),
      edges_(std::in_place, *network.router, network.spec, network.seed),
      nics_(fabric_.endpoints().size()),
      states_(partitions) {}

// Returns its delay. A NIC that sprays stops using a port as soon as that port or its peer is down.
Time Nics::find_route(QueuePair& pair, std::uint32_t index) const {
  PortRoute& route = pair.routes[index];
  const Router& router = edges_->router();
  std::vector<LinkId> path;
  route.live = edges_->append_path(pair.edge, pair.first_stripe + index, path, &route) &&
               !loops_on_the_way_back(router, route);
  if (!route.live) return {};
  const BitRate speed = fabric_.type(up_link(route.source)).speed;
  if (pair.routes.size() > 1) {
    const double rate = edges_->port_rate(route, health_);
    route.live = rate > 0;
    const bool paced = route.live && rate < health_.bits_per_second(fabric_, up_link(route.source));
    route.picoseconds_per_byte = paced ? 8.0 * Time::per_second / rate : 0;
    if (!route.live) return {};
    route.rate_share = rate / speed.real();
  }
  route.lane = static_cast<std::uint8_t>(router.lane(route.source, route.destination));
  route.lane_back = static_cast<std::uint8_t>(
      router.lane(route.destination.endpoint, {route.source, route.destination.queue_pair}));
  Time one_way;
  for (const LinkId link : path) one_way += fabric_.delay(link);
  // Each hop also stores the packet, and some wait behind another.
  const double bytes = 2 * one_way.seconds() * speed.bytes_per_second();
  route.round_trip_packets =
      static_cast<std::uint32_t>(bytes / transport_.full_packet().real()) + 2 * size32(path);
  return one_way;
}

void Nics::note_if_exhausted(PartitionState& state, const QueuePair& pair) {
  if (state.retries_exhausted == nullptr && !pair.sender.idle() &&
      (pair.unroutable || pair.timeouts >= most_timeouts))
    state.retries_exhausted = &pair;
}

void Nics::find_routes(PartitionState& state, QueuePair& pair) const {
  Time one_way;
  for (std::uint32_t index = 0; index < pair.routes.size(); ++index)
    one_way = std::max(one_way, find_route(pair, index));
  pair.timeout = spec_.timeout.value_or((transport_.is_tcp() ? tcp_timeout : rdma_timeout) + one_way * 8);
  pair.timeouts = 0;
  for (PortTurn& turn : pair.turns) turn.suspect = false;
  pair.live_routes = static_cast<std::uint32_t>(std::ranges::count(pair.routes, true, &PortRoute::live));
  pair.unroutable = pair.live_routes == 0;
  if (!pair.unroutable) return;
  note_if_exhausted(state, pair);
  // It goes on sending in vain.
  pair.routes[0].live = true;
  pair.live_routes = 1;
}

void Nics::change_network(const Network& network) {
  edges_.emplace(*network.router, network.spec, network.seed);
  health_ = network.health;
  for (PartitionState& state : states_) {
    state.retries_exhausted = nullptr;
    for (QueuePair& pair : state.pairs) find_routes(state, pair);
  }
}

void Nics::cancel(JobId job) {
  for (PartitionState& state : states_) {
    if (state.retries_exhausted != nullptr && state.retries_exhausted->job == job)
      state.retries_exhausted = nullptr;
    for (QueuePair& pair : state.pairs) {
      if (pair.job == job) pair.sender.abort();
    }
  }
}

QueuePair& Nics::connection(const Shard& shard, const Edge& edge, std::uint32_t index, JobId job) {
  PartitionState& state = states_[shard.id];
  QueuePair*& found =
      state.index[{edge.source, edge.destination, edge.channel, 2 * index + (edge.on_rail ? 1 : 0)}];
  if (found != nullptr) return *found;
  QueuePair& pair = *(found = &state.pairs.emplace_back());
  const std::uint32_t routes = routes_of(edge);
  pair.edge = edge;
  pair.first_stripe = index * routes;
  pair.job = job;
  pair.routes.resize(routes);
  find_routes(state, pair);
  // Each port brings a window.
  const std::int64_t window =
      transport_.window ? std::max<std::int64_t>(transport_.window->value / transport_.payload.value, 1)
                        : ~0U;
  pair.sender.limit_window(static_cast<std::uint32_t>(std::min<std::int64_t>(window * routes, ~0U)),
                           transport_.is_tcp());
  pair.first_turn = pick(hash(0, pair.routes[0].flow), routes);
  for (std::uint32_t route = 0; route < routes; ++route) {
    PortTurn& turn = pair.turns.emplace_back(PortTurn{.pair = &pair, .route = route});
    if (spec_.dcqcn != nullptr)
      turn.dcqcn = std::make_unique<Dcqcn>(*spec_.dcqcn, fabric_.type(sending_link(turn)).speed);
  }
  return pair;
}

void Nics::post(Shard& shard, QueuePair& pair, Bytes bytes, Time least_cost, const Posting& posting) {
  const bool was_idle = pair.sender.idle();
  const std::uint32_t end = pair.sender.post(bytes, transport_.payload, posting);
  note_if_exhausted(states_[shard.id], pair);
  pair.first_active = std::min(pair.first_active, shard.now);
  if (was_idle) restart_timer(shard, pair);
  Time& next_message = nics_[pair.routes[0].source].next_message;
  const Time ready = std::max(shard.now + std::max(transport_.message_cost, least_cost), next_message);
  next_message = ready + spec_.message_gap;
  if (spec_.verb == Verb::read) {
    const LinkId far_link = up_link(pair.first_live_route().destination.endpoint);
    shard.send(std::max(ready, shard.window_end()), far_link, ports_.near_end(far_link),
               EventKind::read_wanted,
               {.queue_pair = &pair,
                .sequence = end,
                .destination = {},
                .bytes = static_cast<std::uint32_t>((transport_.overhead + transport_.request_header).value),
                .kind = PacketKind::read_request,
                .traffic_class = static_cast<std::uint8_t>(posting.traffic_class & traffic_class_mask)});
  } else {
    shard.set_timer(ready, sending_link(pair), EventKind::message_ready, &pair, end);
  }
}

void Nics::handle(Shard& shard, const Event& event) {
  QueuePair* const pair = event.packet.queue_pair;
  switch (event.kind) {
    case EventKind::arrival:
      // Wrong tables may deliver it to the wrong host.
      if (event.packet.destination != endpoint_of(event.link)) return void(++shard.counters.drops);
      if (event.packet.kind == PacketKind::read_request)
        return make_ready(shard, *pair, event.packet.sequence);
      return event.packet.kind == PacketKind::data ? receive_data(shard, event.packet)
                                                   : receive_ack(shard, event.packet);
    case EventKind::message_ready: return make_ready(shard, *pair, event.packet.tag);
    case EventKind::read_wanted: return send_back(shard, pair->first_live_route(), event.packet);
    case EventKind::timeout: return check_timeout(shard, *pair);
    case EventKind::pace:
      pair->turns[event.packet.tag].scheduled = false;
      return schedule(shard, pair->turns[event.packet.tag]);
    case EventKind::port_free: ports_[event.link].will_wake = false; break;
    default: ports_.obey(shard, event);
  }
  serve(shard, event.link);
}

void Nics::make_ready(Shard& shard, QueuePair& pair, std::uint32_t end) {
  pair.sender.release(end);
  schedule(shard, pair);
}

void Nics::join_round(PortTurn& turn) {
  Nic& nic = nics_[endpoint_of(sending_link(turn))];
  turn.scheduled = true;
  turn.next = nullptr;
  (nic.first != nullptr ? nic.last->next : nic.first) = &turn;
  nic.last = &turn;
}

void Nics::schedule(Shard& shard, PortTurn& turn) {
  if (turn.scheduled || !has_packet_for(turn)) return;
  join_round(turn);
  serve(shard, sending_link(turn));
}

void Nics::schedule(Shard& shard, QueuePair& pair) {
  const std::uint32_t count = size32(pair.turns);
  if (count == 1) return schedule(shard, pair.turns[0]);
  const std::uint32_t first = pair.first_turn;
  for (std::uint32_t step = 0; step < count; ++step) schedule(shard, pair.turns[(first + step) % count]);
}

// Acknowledgments go before data.
void Nics::serve(Shard& shard, LinkId link) {
  const Port& port = ports_[link];
  const auto has_work = [&] { return port.queued_bytes > 0 || nics_[endpoint_of(link)].first != nullptr; };
  if (port.will_wake || !has_work()) return;
  if (port.busy_until <= shard.now) {
    if (port.queued_bytes == 0) {
      if (!send_data(shard, link)) return;
    } else {
      if (!ports_.may_send(shard, link, shard.queued[ports_.lane(link, 0).first].packet.lane)) return;
      ports_.transmit(shard, link, ports_.dequeue(shard, link, 0).packet);
    }
  }
  if (has_work()) ports_.wake_when_free(shard, link);
}

bool Nics::send_data(Shard& shard, LinkId link) {
  for (Nic& nic = nics_[endpoint_of(link)]; nic.first != nullptr;) {
    PortTurn& turn = *nic.first;
    QueuePair& pair = *turn.pair;
    const PortRoute& route = pair.routes[turn.route];
    const bool moved = sending_link(turn) != link;
    if (!moved && route.live && !ports_.may_send(shard, link, route.lane)) return false;
    nic.first = turn.next;
    turn.scheduled = has_packet_for(turn);
    if (!turn.scheduled) continue;
    if (moved || turn.not_before > shard.now) {
      shard.set_timer(std::max(turn.not_before, shard.now), link, EventKind::pace, &pair, turn.route);
      continue;
    }
    send_packet(shard, link, turn);
    turn.scheduled = false;
    if (has_packet_for(turn)) join_round(turn);
    return true;
  }
  return false;
}

void Nics::send_packet(Shard& shard, LinkId link, PortTurn& turn) {
  QueuePair& pair = *turn.pair;
  const PortRoute& route = pair.routes[turn.route];
  pair.first_turn = turn.route + 1;
  ++turn.unanswered;
  const auto [sequence, repeated] = pair.sender.take_packet();
  const Sender::Message& message = pair.sender.message_of(sequence);
  const bool last = sequence + 1 == message.end;
  const Bytes payload = last ? Bytes{message.last_payload} : transport_.payload;
  const Bytes extra =
      spec_.verb == Verb::write && sequence == message.first ? transport_.request_header : Bytes{};
  const auto bytes = static_cast<std::uint32_t>((payload + transport_.overhead + extra).value);
  shard.counters.retransmissions += repeated ? 1 : 0;
  Time gap = turn.dcqcn ? turn.dcqcn->spend(shard.now, bytes) : Time{};
  if (transport_.is_tcp()) gap = transport_.cpu_time(payload) * message.channels;
  if (message.seconds_per_byte > 0)
    gap = std::max(gap, Time::from_seconds(payload.real() * message.seconds_per_byte * pair.live_routes));
  if (route.picoseconds_per_byte > 0)
    gap = std::max(gap, Time::rounded(bytes * route.picoseconds_per_byte * message.nic_load));
  turn.not_before = shard.now + gap;
  const Packet packet{.queue_pair = &pair,
                      .sequence = sequence,
                      .tag = last ? message.feeds.value : InputId::none,
                      .flow = route.flow,
                      .destination = route.destination.endpoint,
                      .bytes = bytes,
                      .lid_offset = static_cast<std::uint8_t>(route.destination.queue_pair),
                      .lane = route.lane,
                      .traffic_class = static_cast<std::uint8_t>(message.traffic_class & traffic_class_mask),
                      .wants_ack = last || repeated || pair.routes.size() > 1 ||
                                   pair.sender.window_is_full() || (sequence + 1) % spec_.ack_every == 0};
  ports_.transmit(shard, link, packet);
  if (message.nic_load > 1)
    ports_[link].busy_until +=
        Time::rounded((ports_[link].busy_until - shard.now).real() * (message.nic_load - 1));
}

void Nics::send_back(Shard& shard, const PortRoute& route, Packet packet) {
  const LinkId link = up_link(route.destination.endpoint);
  packet.flow = ~route.flow;
  packet.destination = route.source;
  packet.lid_offset = static_cast<std::uint8_t>(route.destination.queue_pair);
  packet.lane = route.lane_back;
  ports_.enqueue(shard, link, 0, packet, {});
  serve(shard, link);
}

void Nics::receive_data(Shard& shard, const Packet& packet) {
  QueuePair& pair = *packet.queue_pair;
  const bool selective = spec_.recovery == Recovery::selective;
  const Receiver::Reply reply = pair.receiver.receive(packet, selective, states_[shard.id].completions.fed);
  if (reply == Receiver::Reply::none) return;
  const PortRoute& route = pair.routes[pair.route_of(packet.flow)];
  const Packet answer{.queue_pair = &pair,
                      .sequence = pair.receiver.expected(),
                      .tag = selective ? packet.sequence : 0,
                      .flow = ~route.flow,
                      .destination = route.source,
                      .bytes = static_cast<std::uint32_t>(transport_.ack.value),
                      .kind = reply == Receiver::Reply::ack ? PacketKind::ack : PacketKind::nak,
                      .traffic_class = packet.traffic_class,
                      .marked = packet.marked};
  if (spec_.verb != Verb::read || answer.kind == PacketKind::nak || answer.marked)
    return send_back(shard, route, answer);
  // The reader asked for the data, and knows that it has come. Nothing goes back over the wire.
  shard.send(shard.window_end(), down_link(route.source), ports_.near_end(up_link(route.source)),
             EventKind::arrival, answer);
}

void Nics::receive_ack(Shard& shard, const Packet& packet) {
  QueuePair& pair = *packet.queue_pair;
  PortTurn& turn = pair.turns[pair.route_of(~packet.flow)];
  turn.unanswered -= std::min(turn.unanswered, 1U);
  turn.suspect = false;
  if (packet.marked && turn.dcqcn) turn.dcqcn->notify(shard.now);
  if (pair.sender.acknowledge(packet.sequence, packet.tag, !edges_->router().sprays())) {
    pair.timeouts = 0;
    pair.last_active = shard.now;
    restart_timer(shard, pair);
  }
  if (packet.kind == PacketKind::nak) pair.sender.go_back();
  while (const auto owner = pair.sender.pop_finished())
    states_[shard.id].completions.finished.push_back(*owner);
  schedule(shard, pair);
}

// One event stands for the timer. When it comes, it moves on to the deadline if that has been put off.
void Nics::restart_timer(Shard& shard, QueuePair& pair) const {
  if (!may_lose_) return;
  pair.deadline = shard.now + pair.timeout * (1 << std::min(pair.timeouts, most_doublings));
  if (!std::exchange(pair.timer_set, true))
    shard.set_timer(pair.deadline, sending_link(pair), EventKind::timeout, &pair);
}

void Nics::check_timeout(Shard& shard, QueuePair& pair) {
  pair.timer_set = !pair.sender.idle() && pair.deadline > shard.now;
  if (pair.timer_set) shard.set_timer(pair.deadline, sending_link(pair), EventKind::timeout, &pair);
  if (pair.timer_set || pair.sender.idle()) return;
  ++pair.timeouts;
  note_if_exhausted(states_[shard.id], pair);
  pair.sender.time_out();
  pair.suspect_silent_routes();
  restart_timer(shard, pair);
  schedule(shard, pair);
}

}  // namespace closim
