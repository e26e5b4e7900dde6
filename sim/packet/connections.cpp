#include "sim/packet/connections.hpp"

#include "base/hash.hpp"
#include "sim/packet/transports.hpp"

namespace closim::packet {
namespace {

constexpr Time rdma_timeout = Time::nanoseconds(1'000'000);
constexpr std::uint32_t most_timeouts = 64;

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

Connections::Connections(const Network& network, Time fabric_round_trip, std::uint32_t partitions)
    : fabric_(network.router->fabric()),
      spec_(network.spec),
      transport_(network.transport),
      health_(network.health),
      fabric_round_trip_(fabric_round_trip),
      edges_(std::in_place, *network.router, network.spec, network.seed),
      states_(partitions) {}

PathProfile Connections::profile_of(EndpointId port) const {
  return {fabric_.type(up_link(port)).speed, fabric_round_trip_,   fabric_round_trip_, transport_.payload,
          transport_.full_packet(),          spec_.packet.trimming};
}

// A NIC that sprays stops using a port as soon as that port or its peer is down.
Connections::Delays Connections::find_route(QueuePair& pair, std::uint32_t index) const {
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
  return {one_way, idle_round_trip(fabric_, transport_, path)};
}

void Connections::note_if_exhausted(PartitionId partition, const QueuePair& pair) {
  const QueuePair*& exhausted = states_[partition].retries_exhausted;
  if (exhausted == nullptr && !pair.send_queue.idle() && (pair.unroutable || pair.timeouts >= most_timeouts))
    exhausted = &pair;
}

PathProfile Connections::find_routes(PartitionId partition, QueuePair& pair) {
  Delays longest;
  for (std::uint32_t index = 0; index < pair.routes.size(); ++index) {
    const Delays delays = find_route(pair, index);
    longest = {std::max(longest.one_way, delays.one_way), std::max(longest.round_trip, delays.round_trip)};
  }
  PathProfile path = profile_of(pair.routes[0].source);
  pair.round_trip = longest.round_trip;
  path.round_trip = std::max(path.round_trip, longest.round_trip);
  pair.timeout = spec_.packet.timeout.value_or(spec_.transport == TransportKind::ultra_ethernet
                                                   ? ultra_ethernet_timeout(spec_.packet, path)
                                                   : (transport_.is_tcp() ? tcp_timeout : rdma_timeout) +
                                                         longest.one_way * 8);
  pair.timeouts = 0;
  pair.live_routes = static_cast<std::uint32_t>(std::ranges::count(pair.routes, true, &PortRoute::live));
  pair.unroutable = pair.live_routes == 0;
  if (pair.unroutable) {
    note_if_exhausted(partition, pair);
    // It goes on sending in vain.
    pair.routes[0].live = true;
    pair.live_routes = 1;
  }
  return path;
}

void Connections::change_network(const Network& network) {
  edges_.emplace(*network.router, network.spec, network.seed);
  health_ = network.health;
  for (const PartitionId id : states_.ids()) {
    states_[id].retries_exhausted = nullptr;
    for (QueuePair& pair : states_[id].pairs) {
      find_routes(id, pair);
      pair.sender->on_new_routes();
    }
  }
}

QueuePair& Connections::find(PartitionId partition, const Edge& edge, std::uint32_t index, JobId job) {
  PartitionState& state = states_[partition];
  QueuePair*& found = state.index[{connection_of(edge), index}];
  if (found != nullptr) {
    // A later job may have taken over its GPUs.
    found->job = job;
    return *found;
  }
  CLOSIM_ASSERT(index < queue_pairs(edge));
  found = &state.pairs.emplace_back();
  QueuePair& pair = *found;
  const std::uint32_t routes = routes_of(edge);
  pair.edge = edge;
  pair.first_stripe = index * routes;
  pair.job = job;
  pair.routes.resize(routes);
  const PathProfile path = find_routes(partition, pair);
  pair.first_turn = pick(hash(0, pair.routes[0].flow), routes);
  const auto make_control = spec_.packet.congestion_control->make;
  for (std::uint32_t route = 0; route < routes; ++route)
    pair.turns.push_back(
        {.pair = &pair, .route = route, .control = make_control != nullptr ? make_control(path) : nullptr});
  if (spec_.transport == TransportKind::ultra_ethernet) {
    open_ultra_ethernet(pair, spec_, path);
  } else {
    open_reliable_connection(pair, spec_.packet, transport_, edges_->router().sprays());
  }
  return pair;
}

}  // namespace closim::packet
