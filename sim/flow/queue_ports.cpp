// The ports of the queues: their limits, and the sums that flows keep in them.
#include "sim/flow/queues.hpp"

namespace closim::flow {

// A pool stands for several cables, into several switches that fill alike.
Queues::PortId Queues::port_of(LinkId link) {
  const Fabric& fabric = network_.fabric();
  if (port_ids_.empty()) {
    port_ids_.resize(network_.capacities.size());
    for (const NodeId id : fabric.switches()) free_bytes_.add(shared_buffer(network_.network, id).real());
  }
  if (port_ids_[link].valid()) return port_ids_[link];
  const double share = network_.pools ? network_.pools->share(link) : 1;
  Port port{.link = link,
            .capacity = static_cast<float>(network_.capacities[link]),
            .cables = static_cast<float>(1 / std::max(share, 1e-6))};
  if (const NodeId next = fabric.to(link); fabric.is_switch(next)) {
    port.next_switch = next;
    const auto is_pooled = [&](LinkId out) { return network_.pools->pool_of(reverse(out)) == link; };
    port.switch_share = static_cast<float>(
        share < 1 ? share * static_cast<double>(std::ranges::count_if(fabric.links_from(next), is_pooled))
                  : 1);
    const PacketSpec& spec = network_.network.spec.packet;
    if (spec.flow_control == FlowControl::credits || spec.pause_above)
      port.limit = static_cast<float>(most_held(network_.network, link).real());
  }
  port_ids_[link] = ports_.add(port);
  return port_ids_[link];
}

bool Queues::on_new_capacity(LinkId link) {
  if (port_ids_.empty() || !port_ids_[link].valid()) return false;
  ports_[port_ids_[link]].capacity = static_cast<float>(network_.capacities[link]);
  for (const Queued& queued : queued_) {
    if (!queued.flows.empty()) looks_.hasten(queued.request->id);
  }
  return true;
}

double Queues::limit_of(const Port& port) const {
  const double limit =
      port.limit > 0 ? port.limit : network_.network.spec.packet.alpha * free_bytes_[port.next_switch];
  return port.cables * std::max(limit, network_.transport().full_packet().real());
}

// What the flows outside the queues leave, which is at least the others' fair share.
double Queues::room_of(const Port& port) const {
  const LinkSums& sums = sums_[port.link];
  const double left =
      sums.here > 1e-4F * sums.all ? port.sent : port.sent + (1 - sums.elsewhere) * port.capacity;
  return std::min<double>(std::max(left, port.weight / sums.all), port.capacity);
}

void Queues::set_flow(Hop& hop, double arriving, double queued, double sent) {
  Port& port = ports_[hop.port];
  const Hop old = hop;
  hop.arriving = static_cast<float>(arriving);
  hop.queued = static_cast<float>(queued);
  hop.sent = static_cast<float>(sent);
  const double weight = hop.weight;
  port.arriving += weight * hop.arriving - weight * old.arriving;
  port.queued += weight * hop.queued - weight * old.queued;
  port.sent += weight * hop.sent - weight * old.sent;
  sums_[port.link].elsewhere += hop.weight * (hop.sent - old.sent) / port.capacity;
}

void Queues::set_held(Hop& hop, double held, double draining) {
  Port& port = ports_[hop.port];
  const Hop old = hop;
  hop.held = static_cast<float>(held);
  hop.draining = static_cast<float>(draining);
  const double weight = hop.weight;
  const double more = weight * hop.held - weight * old.held;
  port.held += more;
  port.draining += weight * hop.draining - weight * old.draining;
  if (more != 0) free_bytes_[port.next_switch] -= more * port.switch_share;
}

void Queues::set_gone(Hop& hop, double gone) {
  const double weight = hop.weight;
  ports_[hop.port].gone -= weight * hop.gone;
  hop.gone = static_cast<float>(gone);
  ports_[hop.port].gone += weight * hop.gone;
}

// A queue of less than a packet is none.
void Queues::set_delay(Port& port, double delay_s) {
  const double bytes = delay_s * port.capacity;
  const bool has_queue = bytes > network_.transport().full_packet().real();
  port.delay_s = static_cast<float>(delay_s);
  float& queue = sums_[port.link].queue;
  if (has_queue != (queue > 0)) hooks_.on_queue(port.link, has_queue);
  queue = has_queue ? static_cast<float>(bytes) : 0;
}

void Queues::blame(Port& port, LinkId root) {
  if (port.stopped_s > 0 && port.root.valid())
    hooks_.trees->add_stop(port.root, port.link, port.cables, port.stopped_s, port.stopped_since);
  port.stopped_s = 0;
  port.root = root;
}

void Queues::report(EngineTotals& totals) {
  for (Port& port : ports_) blame(port, {});
  if (ports_.empty()) return;
  totals.left_max_min = true;
  note_approximation(totals, "Queues that stop links were followed in steps, as a fluid.");
  if (unsettled_)
    note_approximation(totals, "Some flows' rates kept swinging in those queues, so their mean counts.");
}

// A window waits for the slowest of its queue pairs, and for that one's acknowledgments. Those are taken to
// come back the same way.
double Queues::longest_wait(std::span<const Use> uses, bool back) const {
  std::array<float, 16> by_tier = {};  // up and down
  for (const Use& use : uses) {
    const LinkId link = back ? reverse(use.link) : use.link;
    if (sums_[link].queue == 0 || !network_.leaves_switch(link)) continue;
    const std::size_t place =
        2 * static_cast<std::size_t>(network_.fabric().type(link).tier) + link.value % 2;
    float& longest = by_tier.at(place % by_tier.size());
    longest = std::max(longest, ports_[port_ids_[link]].delay_s);
  }
  return std::reduce(by_tier.begin(), by_tier.end(), 0.0);
}

double Queues::window_of(const Call& call, std::uint32_t route) const {
  if (call.transfers.empty()) return unlimited;
  const Edge& edge = call.edges[call.transfers[route].first_edge];
  const std::optional<Bytes> own = network_.transport().window;
  // Of calls that run as one, only one is under way at a time.
  const bool is_series = call.library.repeats > 1 && call.transfers[route].shape == Shape::message;
  return std::min({call.library.window_of(edge), own ? own->real() * network_.edges.stripes(edge) : unlimited,
                   is_series ? call.routes[route].bytes / call.library.repeats : unlimited});
}

// A ring waits at each of its steps, and so does a tree. Its channels are hashed apart, and the slowest is
// about sqrt(ln n) standard deviations above their mean. No flow has more in a queue than the input that it
// comes by holds.
double Queues::delay(const Request& request, Progress& flow, std::span<const Use> uses) {
  const Call& call = *request.call;
  const Route& route = call.routes[flow.route];
  double waits_s = 0;
  double variance = 0;
  double longest_s = 0;  // for one cable's bytes
  LinkId longest;
  for (const Use& use : uses) {
    const LinkId link = use.link;
    if (sums_[link].queue == 0 || !network_.leaves_switch(link)) continue;
    const Port& port = ports_[port_ids_[link]];
    const double share = std::min(use.weight, 1.0);
    waits_s += use.weight * port.delay_s;
    variance += share * (1 - share) * port.delay_s * port.delay_s;
    const double own_s = share * port.delay_s / port.input_cables;
    if (own_s <= longest_s) continue;
    longest_s = own_s;
    longest = link;
  }
  const double there_s = longest_wait(uses, false);
  const double back_s = longest_wait(uses, true);
  if (there_s + back_s == 0) return 0;
  // A ring's longest waits are seldom on one edge.
  const double round_trip_s = route.edges == 1 ? there_s + back_s : std::max(there_s, back_s);
  if (!call.edges.empty())
    waits_s += std::sqrt(variance * std::log(call.edges[call.transfers[flow.route].first_edge].channels));
  const Transfer& transfer = call.transfers.empty() ? Transfer{} : call.transfers[flow.route];
  // A ring's other slice hides part of a step's latency, as in Latency::after().
  const double slices = transfer.shape == Shape::ring ? transfer.slices : 1;
  const double seconds = route.bytes / flow.pace / slices + (slices > 1 ? route.latency.chain.seconds() : 0) +
                         waits_s / route.edges * transfer.steps * call.library.repeats;
  const double window = window_of(call, flow.route);
  const double pace =
      std::min({route.bytes / seconds, most_held(network_.network, LinkId{0}).real() / longest_s,
                route.bytes > window ? window / round_trip_s : unlimited});
  if (pace >= flow.pace) return 0;
  flow.pace = pace;
  if (!longest.valid()) return back_s;
  flow.held_by = longest;
  const Port& port = ports_[port_ids_[longest]];
  if (hooks_.trees != nullptr && port.stopped) hooks_.trees->add_victim(port.root, longest, call, flow.route);
  return port.delay_s;
}

}  // namespace closim::flow
