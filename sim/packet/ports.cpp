#include "sim/packet/ports.hpp"

namespace closim::packet {
namespace {

// Each tier's switches are assigned in runs, so that all partitions get a like share of the work.
IdVector<NodeId, Place> place_nodes(const Fabric& fabric, const Partitions& partitions,
                                    IdVector<PartitionId, std::uint32_t>& groups) {
  const auto in_tier = fabric.switches_by_tier();
  std::vector<std::uint64_t> assigned(fabric.tiers());

  IdVector<NodeId, Place> places;
  for (const Node& node : fabric.nodes()) {
    if (node.kind == NodeKind::network_switch) {
      const PartitionId partition{
          static_cast<std::uint32_t>(assigned[node.tier] * partitions.count() / in_tier[node.tier])};
      places.add(Place::of(partition, groups[partition]));
      ++assigned[node.tier];
      ++groups[partition];
    } else {
      places.add(Place::of(node.host.valid() ? partitions.of(node.host) : PartitionId{0}, 0));
    }
  }
  return places;
}

}  // namespace

Ports::Ports(const Network& network, const Partitions& partitions, LinkLoads* loads)
    : fabric_(network.router->fabric()),
      spec_(network.spec.packet),
      lane_count_(has_header_queues(network.spec) ? 2 : network.virtual_lanes),
      loads_(loads),
      lookahead_(Time::never()),
      ports_(fabric_.links().size()),
      lanes_(ports_.size() * lane_count_),
      groups_(partitions.count(), 1) {
  const IdVector<NodeId, Place> places = place_nodes(fabric_, partitions, groups_);
  for (const LinkId link : fabric_.links()) {
    if (fabric_.is_nvlink(link)) continue;
    Port& port = ports_[link];
    port.delay = fabric_.delay(link);
    lookahead_ = std::min(lookahead_, fabric_.type(link).flight);
    port.far_end = places[fabric_.to(link)];
    port.node = fabric_.from(link);
    port.tier = static_cast<std::uint8_t>(fabric_.type(link).tier);
    port.takes_credits = spec_.flow_control == FlowControl::credits && fabric_.is_switch(fabric_.to(link));
    const Bytes in_flight = bytes_in_flight(network, link);
    const Bytes credits = lane_buffer(network, link);
    for (std::uint32_t index = 0; index < lane_count_; ++index) {
      lane(link, index).credit = credits.value;
      lane(reverse(link), index).capacity =
          (port.takes_credits ? credits : spec_.headroom.value_or(in_flight)).value;
    }
  }
  change_to(network);
}

// A packet cuts through only if no link out of the switch is faster, since it must not leave before it has
// come.
void Ports::change_to(const Network& network) {
  const Health& health = network.health;
  for (const auto& [port, until] : network.stuck)
    ports_[down_link(port)].busy_until = std::max(ports_[down_link(port)].busy_until, until);
  IdVector<NodeId, double> fastest(fabric_.nodes().size());
  for (const LinkId link : fabric_.links()) {
    const double rate = health.bits_per_second(fabric_, link);
    ports_[link].picoseconds_per_byte = rate > 0 ? 8.0 * Time::per_second / rate : 0;
    fastest[fabric_.from(link)] = std::max(fastest[fabric_.from(link)], rate);
  }
  for (const LinkId link : fabric_.links()) {
    const NodeId to = fabric_.to(link);
    ports_[link].cuts_through =
        spec_.cut_through && fabric_.is_switch(to) && health.bits_per_second(fabric_, link) >= fastest[to];
  }
}

void Ports::transmit(Shard& shard, LinkId link, const Packet& packet) {
  Port& port = ports_[link];
  if (port.picoseconds_per_byte == 0) {
    shard.drop(link, "it is down");
    // A NIC takes as long to send into a dead cable as into a live one.
    port.busy_until =
        shard.now + Time::from_seconds(packet.bytes / fabric_.type(link).speed.bytes_per_second());
    return;
  }
  ++shard.counters.packet_hops;
  port.busy_until = shard.now + Time::rounded(packet.bytes * port.picoseconds_per_byte);
  if (port.takes_credits) lane(link, packet.lane).credit -= packet.bytes;
  if (port.uncounted_class != packet.traffic_class) count_bytes(link);
  port.uncounted_class = packet.traffic_class;
  port.uncounted_bytes += packet.bytes;
  shard.send((port.cuts_through ? shard.now : port.busy_until) + port.delay, link, port.far_end,
             EventKind::arrival, packet);
}

void Ports::enqueue(Shard& shard, LinkId link, std::uint32_t index, const Packet& packet, LinkId ingress) {
  const QueuedId id = shard.queued.acquire();
  shard.queued[id] = {.packet = packet, .ingress = ingress, .next = {}};
  Lane& queue = lane(link, index);
  QueuedId& tail = queue.first.valid() ? shard.queued[queue.last].next : queue.first;
  tail = id;
  queue.last = id;
  Port& port = ports_[link];
  port.queued_bytes += packet.bytes;
  shard.deepest[port.tier] = std::max(shard.deepest[port.tier], port.queued_bytes);
}

Shard::Queued Ports::dequeue(Shard& shard, LinkId link, std::uint32_t index) {
  Lane& queue = lane(link, index);
  const Shard::Queued queued = shard.queued[queue.first];
  shard.queued.release(queue.first);
  queue.first = queued.next;
  if (queued.next.valid()) {
    __builtin_prefetch(&shard.queued[queued.next]);
    __builtin_prefetch(&shard.queued[queued.next].next);
  }
  ports_[link].queued_bytes -= queued.packet.bytes;
  return queued;
}

void Ports::apply_flow_control(Shard& shard, const Event& event) {
  Lane& state = lane(event.link, event.packet.lane);
  state.root = LinkId{event.packet.tag};
  state.credit += event.packet.sequence;
  if (event.kind == EventKind::pause) {
    state.paused = true;
    ++ports_[event.link].paused_lanes;
    return;
  }
  if (event.kind == EventKind::resume) {
    state.paused = false;
    --ports_[event.link].paused_lanes;
  }
  if (state.stopped_at == Time::never()) return;
  Stall& stall = shard.stalls[std::uint64_t{state.root.value} << 32U | event.link.value];
  stall = {stall.total + (shard.now - state.stopped_at), std::min(stall.first, state.stopped_at), shard.now};
  state.stopped_at = Time::never();
  state.restarted_at = shard.now;
}

void Ports::count_bytes(LinkId link) {
  Port& port = ports_[link];
  const std::uint64_t bytes = std::exchange(port.uncounted_bytes, 0);
  if (loads_ != nullptr && bytes > 0)
    loads_->wire_bytes[loads_->index(link, port.uncounted_class)] += static_cast<double>(bytes);
}

void Ports::count_bytes() {
  for (const LinkId link : fabric_.links()) count_bytes(link);
}

}  // namespace closim::packet
