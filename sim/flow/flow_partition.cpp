#include "sim/flow/flow_partition.hpp"

#include <algorithm>

#include "sim/executor/deadlock.hpp"

namespace closim::flow {
namespace {

// A finished flow's buffer is kept for the next one unless it is larger than this.
constexpr std::size_t most_buffered_uses = 512;

}  // namespace

void FlowPartition::run(Engine& engine) {
  const Time now = context_.now;
  while (draining_.next() <= now) {
    Flow& flow = draining_.pop();
    context_.meter.ran(flow, id_, requests_[flow.request], now);
    context_.solver.remove(flow);
    end_flow(flow, now);
  }
  end_replays();
  do {
    while (arriving_.next() <= now) context_.executor->complete(id_, arriving_.pop(), now);
    context_.executor->run(id_, now, engine);
  } while (arriving_.next() <= now);
}

void FlowPartition::start(WorkRequestId wr_id, Label label, const Phase& phase) {
  if (phase.transfers.empty()) return arriving_.add(context_.now, wr_id);
  const RequestId id = requests_.acquire();
  Request& request = requests_[id];
  request.wr_id = wr_id;
  request.label = label;
  request.mode = Request::Mode::solved;
  request.flows_left = size32(phase.transfers);
  request.start = request.finish = context_.now;
  request.library = phase.library;
  request.phase = find_routed(label, phase);
  flows_started_ += phase.transfers.size();
  if (context_.bookings) unbooked_.push_back(id);
  if (request.phase != nullptr) return start_routed(id);
  request.own_peaks.list.clear();
  for (std::uint32_t index = 0; index < phase.transfers.size(); ++index) {
    // A large all-to-all starts millions of flows before the first report of progress.
    context_.setup.cancel.check();
    const Transfer& transfer = phase.transfers[index];
    route_flow(make_flow(id, index, transfer.edge_count), phase.edges_of(transfer), transfer);
  }
}

Flow& FlowPartition::make_flow(RequestId request, std::uint32_t index, std::uint32_t edges) {
  const FlowId id = flows_.acquire();
  Flow& flow = flows_[id];
  flow.id = id;
  flow.request = request;
  flow.started = requests_[request].start;
  flow.index = index;
  flow.edges = edges;
  flow.live = true;
  flow.canceled = false;
  flow.remaining = unlimited;
  flow.blamed = {};
  flow.lost_s = 0;
  return flow;
}

// A flow that has no way through stalls until the network changes.
void FlowPartition::route_flow(Flow& flow, std::span<const Edge> edges, const Transfer& transfer) {
  Request& request = requests_[flow.request];
  const FlowMapper::Demand demand = mapper_.map(edges, flow.uses, transfer, request.library);
  if (flow.remaining == unlimited &&
      (context_.setup.hooks.on_edge || context_.setup.network_changes || demand.blocked)) {
    plans_.resize(flows_.ids().size());
    plans_[flow.id].edges.assign(edges.begin(), edges.end());
    plans_[flow.id].transfer = transfer;
  }
  flow.crossings = mapper_.crossings();
  flow.limits = mapper_.limits();
  flow.begin(demand, context_.now);
  if (demand.blocked) return stalled_.push_back(flow.id);
  if (flow.uses.empty()) return end_flow(flow, context_.now);
  if (flow.detoured && context_.setup.network_changes) detoured_.insert(flow.id);
  if (context_.bookings) request.own_peaks.add_flow(flow.uses, flow.line_rate, context_.network.capacities);
  context_.solver.add(flow, id_);
}

void FlowPartition::retime(Flow& flow, Time now) {
  context_.meter.ran(flow, id_, requests_[flow.request], now);
  flow.retime(now);
  flow.finish = context_.tolerance.round(flow.finish, flow.started, now);
}

void FlowPartition::end_flow(Flow& flow, Time now) {
  Request& request = requests_[flow.request];
  flow.live = false;
  if (flow.detoured) detoured_.erase(flow.id);
  if (request.phase == nullptr) context_.meter.count(flow, id_, request, flow.uncounted);
  const Time arrival =
      context_.tolerance.round(now + flow.latency.after(now - request.start), request.start, context_.now);
  if (context_.setup.hooks.on_edge && !flow.canceled) {
    const Plan& plan = plans_[flow.id];
    context_.meter.record(id_, plan.transfer.shape, plan.edges,
                          {request.label.job, {}, request.start, arrival, {}});
  }
  context_.meter.arrived(id_, request, arrival);
  removed_.push_back(flow.id);
  ++flows_ended_;
  request.finish = std::max(request.finish, arrival);
  if (--request.flows_left > 0) return;
  // A flow at the limit of its window is held by no link.
  const LinkId link = flow.blamed.valid() ? flow.blamed : flow.held_by;
  end_request(flow.request, link < context_.network.fabric().links().last ? link : LinkId{});
}

void FlowPartition::end_request(RequestId id, LinkId blamed) {
  const Request& request = requests_[id];
  if (PhaseRecording* const recording = request.recording()) {
    recording->sent = context_.now - request.start;
    recording->arrived = request.finish - request.start;
    recording->blamed = blamed;
    recording->complete = true;
  }
  if (context_.setup.loads != nullptr) context_.executor->blame(id_, request.wr_id, blamed);
  arriving_.add(request.finish, request.wr_id);
  context_.bookings ? ended_.push_back(id) : requests_.release(id);
}

inline void FlowPartition::take_rate(Flow& flow) {
  std::optional<VirtualClocks>& clocks = context_.clocks;
  if (flow.bottleneck == flow.held_by && (clocks || flow.rate == flow.pace)) return;
  const bool is_new = !flow.held_by.valid();
  if (clocks && !is_new) clocks->leave(flow);
  retime(flow, context_.now);
  clocks ? clocks->join(flow) : is_new ? draining_.add(flow) : draining_.update(flow);
  if (Request& request = requests_[flow.request]; request.mode == Request::Mode::recorded)
    record(flow, request);
  const Fabric& fabric = context_.network.fabric();
  if (!fabric.is_host_link(flow.held_by) && flow.held_by < fabric.links().last)
    held_tiers_[static_cast<std::size_t>(fabric.type(flow.held_by).tier)] = true;
}

void FlowPartition::reschedule() {
  context_.solver.changes().drain(id_,
                                  [this](Variable& variable) { take_rate(static_cast<Flow&>(variable)); });
  for (const FlowId flow : removed_) {
    if (flows_[flow].uses.capacity() > most_buffered_uses) flows_[flow].uses = std::vector<Use>();
    flows_.release(flow);
  }
  removed_.clear();
}

Time FlowPartition::next_time() {
  return std::min({draining_.next(), arriving_.next(), replaying_.next(), context_.executor->next_time(id_)});
}

template <class Visit>
void FlowPartition::for_each_live_flow(const Visit& visit) {
  for (const FlowId id : flows_.ids()) {
    if (flows_[id].live) visit(flows_[id]);
  }
}

template <class Visit>
void FlowPartition::for_each_rated_flow(const Visit& visit) {
  for_each_live_flow([&](Flow& flow) {
    if (flow.held_by.valid()) visit(flow);
  });
}

void FlowPartition::join_clocks() {
  draining_ = {};
  for_each_rated_flow([this](Flow& flow) {
    retime(flow, context_.now);
    context_.clocks.value().join(flow);
  });
}

// They keep their old bottlenecks, so that take_rate() sees any change.
void FlowPartition::leave_clocks() {
  meter_clocks();
  for_each_rated_flow([this](Flow& flow) {
    flow.pace = 0;
    flow.finish = Time::never();
    draining_.add(flow);
  });
}

void FlowPartition::meter_clocks() {
  for_each_rated_flow([this](Flow& flow) {
    context_.clocks.value().average_pace(flow);
    context_.meter.ran(flow, id_, requests_[flow.request], context_.now);
    flow.advance(context_.now);
  });
}

void FlowPartition::finish_now(Flow& flow) {
  flow.finish = context_.now;
  draining_.add(flow);
}

void FlowPartition::count_bytes_sent(Flow& flow) {
  if (!flow.held_by.valid()) return;
  retime(flow, context_.now);
  context_.meter.count(flow, id_, requests_[flow.request], flow.uncounted - flow.remaining);
}

// Its flows end now, with the bytes that they have sent.
void FlowPartition::cancel(JobId job) {
  for_each_live_flow([&](Flow& flow) {
    if (requests_[flow.request].label.job != job) return;
    count_bytes_sent(flow);
    flow.uncounted = 0;
    flow.canceled = true;
    flow.finish = context_.now;
    if (flow.held_by.valid()) return draining_.update(flow);
    std::erase(stalled_, flow.id);
    end_flow(flow, context_.now);
  });
}

void FlowPartition::unroute(Flow& flow) {
  if (!flow.held_by.valid()) return;
  count_bytes_sent(flow);
  draining_.remove(flow);
  context_.solver.remove(flow);
  detoured_.erase(flow.id);
  flow.held_by = {};
  stalled_.push_back(flow.id);
}

void FlowPartition::unroute_detoured() {
  for (const FlowId id : std::exchange(detoured_, {})) unroute(flows_[id]);
}

void FlowPartition::unroute_all() {
  for_each_rated_flow([this](Flow& flow) { unroute(flow); });
  mapper_.forget_routes();
}

void FlowPartition::route_again() {
  for (const FlowId id : std::exchange(stalled_, {}))
    route_flow(flows_[id], plans_[id].edges, plans_[id].transfer);
}

void FlowPartition::refuse_stalled() const {
  if (stalled_.empty()) return;
  const FlowId first = std::ranges::min(stalled_);
  const JobId job = requests_[flows_[first].request].label.job;
  throw StuckError(describe_cut(*std::ranges::find(context_.setup.jobs, job, &PlacedJob::id),
                                plans_[first].edges, context_.network.edges));
}

}  // namespace closim::flow
