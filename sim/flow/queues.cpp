#include "sim/flow/queues.hpp"

namespace closim::flow {
namespace {

// A step is at most this share of the longest wait on a flow's path. Longer ones make dense traffic swing.
constexpr double step_in_waits = 0.25;
// Of one look, where the time between looks has room for them.
constexpr int most_steps = 2;
// Queues fill at a request's start, and shorter ones that pass meanwhile must find them full. So its first
// looks come sooner, where a small tolerance affords that.
constexpr double share_without_haste = 1.0 / 16;
constexpr double slowing_of_looks = 1.1;
// At such a tolerance, a flow that is suddenly stopped also goes on looking until its queues have filled.
constexpr double most_growth_of_step = 1.5;
// Of its rate, that a stopped link still sends. So even a cycle of them ends.
constexpr double least_admitted = 1e-4;
// A flow has not settled if its pace changes by this share at so many looks in a row.
constexpr double large_swing = 0.1;
constexpr std::uint32_t most_swings = 32;

// Rises along a path that goes up and then down.
int height_of(const Fabric& fabric, LinkId link) {
  constexpr int summit = 512;
  return link == up_link(cable_of(link)) ? fabric.type(link).tier : summit - fabric.type(link).tier;
}

}  // namespace

void Queues::add(Request& request, const Progress& progress) {
  if (request.id.value >= queued_.size()) queued_.resize(request.id.value + 1);
  Queued& queued = queued_[request.id];
  if (queued.flows.empty()) {
    queued.request = &request;
    queued.hops.clear();
    queued.step_s = 0;
    queued.share = std::min(looks_.share(), hooks_.most_share(*request.call));
    looking_.push_back(request.id);
  }
  const Fabric& fabric = network_.fabric();
  const Call& call = *request.call;
  const Route& route = call.routes[progress.route];
  QueuedFlow flow{progress, size32(queued.hops), 0,
                  static_cast<float>(std::min(route.bytes, window_of(call, progress.route)))};
  bool is_split = false;
  for (std::uint32_t use = route.first_use; use < route.last_use; ++use) {
    const LinkId link = call.links[use];
    if (!network_.is_link(link) || fabric.is_nvlink(link)) continue;
    queued.hops.push_back({port_of(link), static_cast<float>(call.weights[use]), true});
    is_split = is_split || call.weights[use] < (1 - 1e-6) * call.library.load_on(fabric, link);
  }
  flow.last_hop = size32(queued.hops);
  const std::span<Hop> path = queued.path(flow);
  if (is_split || network_.peaks || !network_.one_path()) {
    const auto height = [&](const Hop& hop) { return height_of(fabric, ports_[hop.port].link); };
    std::ranges::sort(path, {}, [&](const Hop& hop) { return std::pair(height(hop), hop.port); });
    for (std::size_t i = 1; i < path.size(); ++i)
      path[i].begins_stage = height(path[i]) != height(path[i - 1]);
  }
  float cables = 1;
  for (Hop& hop : path) {
    Port& port = ports_[hop.port];
    port.input_cables = std::max(port.input_cables, cables);
    cables = port.cables;
    ++port.flows;
    port.weight += hop.weight;
    sums_[port.link].join(hop.weight / port.capacity, 0);
    const bool at_nic = !network_.leaves_switch(port.link);
    set_flow(hop, at_nic ? 0 : flow.pace, at_nic ? 1 : 0, flow.pace);
    if (port.next_switch.valid()) set_held(hop, 0, flow.pace);
  }
  queued.flows.push_back(flow);
}

void Queues::leave(std::span<Hop> path) {
  for (Hop& hop : path) {
    set_flow(hop, 0, 0, 0);
    set_held(hop, 0, 0);
    set_gone(hop, 0);
    Port& port = ports_[hop.port];
    sums_[port.link].leave(hop.weight / port.capacity, 0);
    port.weight -= hop.weight;
    --port.flows;
    if (port.flows > 0) continue;
    for (double* const sum :
         {&port.weight, &port.arriving, &port.queued, &port.gone, &port.sent, &port.held, &port.draining})
      *sum = 0;
    port.stopped = false;
    set_delay(port, 0);
  }
}

// A path's queues turn over at very different rates. One that took the step of the slowest would stay empty,
// or swing, so the queue after a port takes at most a share of its own time.
inline double Queues::step_after(const Port& port, double step_s) const {
  return std::min(step_s, limit_of(port) * std::max<double>(1 / port.capacity,
                                                            step_in_waits / std::max(port.draining, 1.0)));
}

// Rule 2: in one step it may send what drains from the next switch, and what that still has room for.
inline double Queues::usable(Port& port, double step_s) {
  const double room = room_of(port);
  if (!port.next_switch.valid()) return room;
  const double limit = limit_of(port);
  double admitted = port.draining + (limit - port.held) / step_after(port, step_s);
  // The flows that hold too much may be long ones, which will give way only at their next look.
  if (port.held > limit) admitted = std::max(admitted, port.draining * std::pow(limit / port.held, 2));
  port.stopped = admitted < room;
  return std::clamp(admitted, least_admitted * room, room);
}

// Rule 3, with the max-min level of paced_sharing.hpp.
inline void Queues::send(Hop& hop, double wanted, double step_s) {
  Port& port = ports_[hop.port];
  const double rate = usable(port, step_s);
  const double level = std::max(rate / port.weight, (rate - port.arriving + hop.weight * hop.arriving) /
                                                        (port.queued + hop.weight * (1 - hop.queued)));
  const bool waits = level < wanted;
  set_flow(hop, waits ? 0 : wanted, waits ? 1 : 0, std::min(level, wanted));
  port.stopped = port.stopped && waits;
  set_delay(port, port.stopped ? port.held / port.capacity : 0);
}

// Rule 1.
inline void Queues::forward(Hop& hop, double arriving, double most_queued, double path_step_s,
                            double step_s) {
  Port& port = ports_[hop.port];
  const double rate = usable(port, path_step_s);
  const double waiting = port.queued + (port.arriving + hop.weight * (arriving - hop.arriving)) * step_s;
  const double served = rate * step_s * (1 + 1e-6) < waiting ? rate * step_s / waiting : 1;
  const double own = hop.queued + arriving * step_s;
  set_flow(hop, arriving, std::min(own * (1 - served), most_queued), own * served / step_s);
  port.stopped = port.stopped && served < 1;
  set_delay(port, served < 1 ? std::max(port.queued - port.gone, 0.0) / std::max({rate, port.sent, 1.0}) : 0);
}

std::span<Queues::Hop> Queues::first_stage(std::span<Hop> path) {
  std::size_t size = std::min<std::size_t>(path.size(), 1);
  while (size < path.size() && !path[size].begins_stage) ++size;
  return path.first(size);
}

double Queues::mean(std::span<const Hop> stage, float Hop::*figure) {
  if (stage.size() == 1) return stage[0].*figure;
  double weight = 0;
  double sum = 0;
  for (const Hop& hop : stage) {
    weight += hop.weight;
    sum += hop.weight * hop.*figure;
  }
  return sum / weight;
}

double Queues::bytes_past(std::span<const Hop> path) {
  double bytes = 0;
  for (const Hop& hop : path) bytes += hop.begins_stage ? hop.held : 0;
  return bytes;
}

// Once a flow has sent all, it leaves its queues one after another. First in is first out, so it keeps its
// share of the one that its last byte is in, though its bytes there are going.
void Queues::drain(QueuedFlow& flow, Queued& queued) {
  flow.drains = flow.drains || flow.left <= bytes_past(queued.path(flow));
  while (flow.drains) {
    const std::span<Hop> passed = first_stage(queued.path(flow));
    const std::span<Hop> rest = queued.path(flow).subspan(passed.size());
    const double bytes = flow.left - bytes_past(rest);
    if (bytes > 0 || first_stage(rest).size() == rest.size()) {
      for (Hop& hop : first_stage(rest)) set_gone(hop, std::max(hop.queued - bytes, 0.0));
      return;
    }
    leave(passed);
    flow.first_hop += size32(passed);
  }
}

void Queues::step(QueuedFlow& flow, std::span<Hop> path, double step_s) {
  std::span<Hop> before = first_stage(path);
  // Rule 4.
  const double wanted = std::clamp(flow.pace + (flow.window - bytes_past(path)) / step_s,
                                   std::min(flow.pace / 8, flow.most_rate), flow.most_rate);
  for (Hop& hop : before) {
    if (flow.drains) {
      set_flow(hop, 0, 0, 0);
      set_gone(hop, 0);
    } else {
      send(hop, wanted, step_s);
    }
  }
  if (!flow.drains) flow.held_by = before[0].queued > 0 ? ports_[before[0].port].link : LinkId{};
  double rate = mean(flow.drains ? first_stage(path.subspan(before.size())) : before, &Hop::sent);
  double longest_s = 0;
  for (path = path.subspan(before.size()); !path.empty(); path = path.subspan(before.size())) {
    const std::span<Hop> stage = first_stage(path);
    const Port* slowest = &ports_[stage[0].port];
    const double most_queued =
        flow.drains ? unlimited : 2 * limit_of(ports_[before[0].port]) / before[0].weight;
    const double own_step_s = step_after(ports_[before[0].port], step_s);
    for (Hop& hop : stage) {
      forward(hop, rate, most_queued, step_s, own_step_s);
      if (ports_[hop.port].delay_s > slowest->delay_s) slowest = &ports_[hop.port];
    }
    rate = mean(stage, &Hop::sent);
    const double held =
        std::max(mean(stage, &Hop::queued) - (flow.drains ? mean(stage, &Hop::gone) : 0), 0.0);
    const LinkId root = slowest->stopped && slowest->root.valid() ? slowest->root : slowest->link;
    for (Hop& hop : before) {
      set_held(hop, held, rate);
      Port& port = ports_[hop.port];
      if (port.root != root && slowest->delay_s * port.draining > port.held / 2) blame(port, root);
    }
    if (slowest->delay_s > longest_s) flow.held_by = slowest->link;
    longest_s = std::max<double>(longest_s, slowest->delay_s);
    before = stage;
  }
  flow.pace = std::max(rate, 1e-3);
}

void Queues::tally(const Request& request, const QueuedFlow& flow, std::span<const Hop> path, Time from,
                   Time to) {
  const double seconds = (to - from).seconds();
  // From the last hop back, so that a root which has itself been stopped since hands all its links on.
  for (std::size_t i = path.size(); i-- > 0;) {
    const Hop& hop = path[i];
    Port& port = ports_[hop.port];
    if (!port.stopped || !port.root.valid() || port.sent <= 0) continue;
    const Port& root = ports_[port_ids_[port.root]];
    if (root.stopped && root.root.valid()) blame(port, root.root);
    if (port.stopped_s == 0) port.stopped_since = from;
    port.stopped_s +=
        seconds * std::max(1 - port.sent / room_of(port), 0.0) * hop.weight * hop.sent / port.sent;
    if (std::ranges::none_of(path, [&](const Hop& other) { return ports_[other.port].link == port.root; }))
      hooks_.trees->add_victim(port.root, port.link, *request.call, flow.route);
  }
}

void Queues::limit_by_window(QueuedFlow& flow, const Call& call) {
  const Route& route = call.routes[flow.route];
  flow.most_rate = route.sender_rate;
  if (static_cast<float>(route.bytes) <= flow.window) return;
  waits_.clear();
  for (std::uint32_t use = route.first_use; use < route.last_use; ++use)
    waits_.emplace_back(call.links[use], call.weights[use]);
  flow.most_rate =
      std::min(flow.most_rate, flow.window / (longest_wait(waits_, false) + longest_wait(waits_, true)));
}

void Queues::look(Queued& queued, double step_s) {
  int steps = 1;
  for (int taken = 0; taken < steps; ++taken) {
    for (QueuedFlow& flow : queued.flows) {
      if (taken == 0) drain(flow, queued);
      if (taken == 0) limit_by_window(flow, *queued.request->call);
      const std::span<Hop> path = queued.path(flow);
      const Port& nic = ports_[path[0].port];
      double turnover_s = limit_of(nic) / nic.capacity;
      for (const Hop& hop : path.subspan(1))
        turnover_s = std::max(turnover_s, step_in_waits * ports_[hop.port].delay_s);
      if (step_s > 2 * turnover_s) steps = most_steps;
      const double old = flow.pace;
      step(flow, path, std::min(step_s, turnover_s));
      flow.swings = std::abs(flow.pace - old) > large_swing * old ? flow.swings + 1 : 0;
      unsettled_ = unsettled_ || flow.swings > most_swings;
    }
  }
  for (const QueuedFlow& flow : queued.flows) {
    if (network_.joins_switches(flow.held_by)) listener_.on_held(*queued.request, flow.held_by);
  }
}

// The links have stood as they do now since its last look.
void Queues::tally_until(Queued& queued, Time now) {
  if (hooks_.trees == nullptr || queued.step_s == 0) return;
  for (const QueuedFlow& flow : queued.flows)
    tally(*queued.request, flow, queued.path(flow), queued.looked, now);
}

// Through the queues of the other direction, on the path that its own hash picks.
Time Queues::wait_of_acknowledgment(const Edge& edge) {
  EdgeRouter::Route route;
  network_.edges.append_path(edge, 0, path_back_, &route);
  path_back_.clear();
  network_.network.router->append_path(route.destination.endpoint,
                                       {route.source, route.destination.queue_pair}, ~route.flow, path_back_);
  double wait_s = 0;
  for (const LinkId link : path_back_) {
    const PortId port = port_ids_[network_.pools ? network_.pools->pool_of(link) : link];
    if (port.valid() && network_.leaves_switch(link)) wait_s += ports_[port].delay_s;
  }
  return Time::from_seconds(wait_s);
}

// Plain traffic ends when its sender has the acknowledgment.
void Queues::end_flows(Queued& queued, Time now, double ahead_s) {
  advance_flows(*queued.request, queued.flows, listener_, now, ahead_s, [&](QueuedFlow& flow) {
    const Call& call = *queued.request->call;
    if (call.label.purpose == Purpose::traffic)
      flow.updated += wait_of_acknowledgment(call.edges[call.transfers[flow.route].first_edge]);
    leave(queued.path(flow));
    listener_.on_sent(*queued.request, flow);
  });
}

void Queues::run(Time now) {
  for (RequestId id = looks_.pop(now); id.valid(); id = looks_.pop(now)) {
    tally_until(queued_[id], now);
    end_flows(queued_[id], now, 0);
    if (!queued_[id].flows.empty()) looking_.push_back(id);
  }
}

double Queues::next_step(const Queued& queued, Time now) const {
  double longest_s = 0;
  double quickest_s = 0;
  for (const QueuedFlow& flow : queued.flows) {
    longest_s = std::max(longest_s, flow.left / flow.pace);
    // Queues first fill at the senders' rate, however slow a link after them is.
    const double top_rate =
        queued.step_s == 0 ? queued.request->call->routes[flow.route].sender_rate : flow.free_rate;
    quickest_s = std::max(quickest_s, flow.left / top_rate);
  }
  return looks_.step_s(*queued.request, now, longest_s, quickest_s, queued.share);
}

std::size_t Queues::settle(Time now) {
  std::size_t flows = 0;
  for (const RequestId id : looking_) {
    Queued& queued = queued_[id];
    if (queued.step_s == 0) {
      queued.haste = std::min(std::pow(queued.share / share_without_haste, 2), 1.0);
      queued.step_s = next_step(queued, now) * queued.haste;
    }
    look(queued, std::max(queued.step_s, 1e-9));
    queued.looked = now;
    flows += queued.flows.size();
    queued.haste = std::min(queued.haste * slowing_of_looks, 1.0);
    const double longest_s =
        queued.share < share_without_haste ? most_growth_of_step * std::max(queued.step_s, 1e-9) : unlimited;
    queued.step_s = std::min(next_step(queued, now) * queued.haste, longest_s);
    if (queued.flows.size() > 1) end_flows(queued, now, queued.step_s / 2);
    looks_.schedule(id, now, queued.step_s);
  }
  looking_.clear();
  return flows;
}

void Queues::take_out(Request& request, Time now, std::vector<Progress>& flows) {
  if (request.id.value >= queued_.size() || queued_[request.id].flows.empty()) return;
  Queued& queued = queued_[request.id];
  tally_until(queued, now);
  end_flows(queued, now, 0);
  for (const QueuedFlow& flow : queued.flows) {
    leave(queued.path(flow));
    flows.push_back(flow);
  }
  queued.flows.clear();
  looks_.drop(request.id);
}

}  // namespace closim::flow
