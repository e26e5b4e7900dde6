// The part of FlowPartition that keeps, records and replays repeating phases. request.hpp explains it.
#include "sim/flow/flow_partition.hpp"

namespace closim::flow {

// One phase may take a quarter of the memory that is left, so that a few rings do not crowd out many
// messages. Bookings know only links, so a phase that may share a connection's limit is not kept.
RoutedPhase* FlowPartition::find_routed(Label label, const Phase& phase) {
  if (!context_.bookings || !phase.id.valid()) return nullptr;
  if (phase.id.value >= phases_.size()) phases_.resize(phase.id.value + 1);
  RoutedPhase& routed = phases_[phase.id.value];
  if (routed.refused) return nullptr;
  if (!routed.routes.empty()) return &routed;
  routed.routes.reserve(phase.transfers.size());
  for (const Transfer& transfer : phase.transfers) {
    const FlowMapper::Demand demand = mapper_.map(phase.edges_of(transfer), uses_, transfer, phase.library);
    if (demand.blocked || uses_.empty() || !mapper_.limits().empty() ||
        routed.uses.size() + uses_.size() > uses_left_ / 4) {
      routed = {};
      routed.refused = true;
      return nullptr;
    }
    const std::vector<LeafCrossing>& crossings = mapper_.crossings();
    routed.routes.push_back({demand, size32(routed.uses), size32(uses_), size32(routed.crossings),
                             size32(crossings), transfer.edge_count});
    routed.crossings.insert(routed.crossings.end(), crossings.begin(), crossings.end());
    routed.uses.insert(routed.uses.end(), uses_.begin(), uses_.end());
    routed.peaks.add_flow(uses_, std::min(demand.line_rate, demand.cap), context_.network.capacities);
  }
  if (routed.routes.size() > 1) routed.peaks.merge();
  routed.uses.shrink_to_fit();
  routed.peaks.list.shrink_to_fit();
  uses_left_ -= routed.uses.size();
  routed.label = label;
  routed.library = phase.library;
  return &routed;
}

// It is taken to be undisturbed until its booking says otherwise, later in this instant.
void FlowPartition::start_routed(RequestId id) {
  Request& request = requests_[id];
  RoutedPhase& phase = *request.phase;
  ++phase.starts;
  if (phase.recording.complete) {
    request.mode = Request::Mode::replayed;
    return;
  }
  if (!std::exchange(phase.recorder_busy, true)) request.mode = Request::Mode::recorded;
  resume(id);
}

void FlowPartition::record(const Flow& flow, Request& request) {
  if (uses_left_ < 2) return disturb(flow.request);
  uses_left_ -= 2;
  request.phase->recording.changes.push_back(
      {context_.now - request.start, flow.index, flow.bottleneck, flow.rate});
}

void FlowPartition::remove_bookings(LinkBookings& bookings) {
  for (const RequestId id : ended_) {
    bookings.remove(requests_[id].booking);
    requests_.release(id);
  }
  ended_.clear();
}

void FlowPartition::add_bookings(LinkBookings& bookings, std::vector<Booking*>& disturbed) {
  for (const RequestId id : unbooked_) {
    Request& request = requests_[id];
    if (request.flows_left == 0) continue;
    request.booking = {id_, id, request.phase != nullptr ? &request.phase->peaks : &request.own_peaks,
                       request.mode != Request::Mode::solved};
    bookings.add(request.booking, disturbed);
    if (request.mode == Request::Mode::replayed && request.booking.watched)
      replaying_.add(request.start + request.phase->recording.sent, id);
  }
  unbooked_.clear();
}

void FlowPartition::disturb(RequestId id) {
  Request& request = requests_[id];
  if (request.mode == Request::Mode::replayed) {
    disturbed_.push_back(id);
    flows_to_resume_ += request.flows_left;
  } else if (request.mode == Request::Mode::recorded) {
    uses_left_ += 2 * request.phase->recording.changes.size();
    request.phase->recording = {};
    request.phase->recorder_busy = false;
  }
  request.mode = Request::Mode::solved;
}

void FlowPartition::resume_disturbed() {
  for (const RequestId id : disturbed_) resume(id);
  disturbed_.clear();
  flows_to_resume_ = 0;
}

// Makes the request's flows, as they are now if it has been replayed since its start.
void FlowPartition::resume(RequestId id) {
  const Request& request = requests_[id];
  const RoutedPhase& phase = *request.phase;
  resumed_.clear();
  for (const RoutedPhase::Route& route : phase.routes) {
    Flow& flow = *resumed_.emplace_back(&make_flow(id, size32(resumed_), route.edges));
    const std::span<const Use> uses = phase.uses_of(route);
    flow.uses.assign(uses.begin(), uses.end());
    const std::span<const LeafCrossing> crossings = phase.crossings_of(route);
    flow.crossings.assign(crossings.begin(), crossings.end());
    flow.limits.clear();
    flow.begin(route.demand, request.start);
  }
  for (const PhaseRecording::RateChange& change : phase.recording.changes) {
    if (request.start + change.at >= context_.now) break;
    Flow& flow = *resumed_[change.flow];
    flow.rate = change.rate;
    flow.bottleneck = change.bottleneck;
    retime(flow, request.start + change.at);
  }
  for (Flow* const flow : resumed_) {
    if (flow->held_by.valid() && flow->finish <= context_.now) {
      context_.meter.ran(*flow, id_, request, flow->finish);
      end_flow(*flow, flow->finish);
      continue;
    }
    if (flow->held_by.valid()) draining_.add(*flow);
    context_.solver.add(*flow, id_);
  }
}

void FlowPartition::end_replays() {
  while (replaying_.next() <= context_.now) {
    const RequestId id = replaying_.pop();
    Request& request = requests_[id];
    if (request.mode != Request::Mode::replayed) continue;
    const PhaseRecording& recording = request.phase->recording;
    if (request.start + recording.sent != context_.now) continue;
    request.mode = Request::Mode::solved;
    request.finish = request.start + recording.arrived;
    flows_ended_ += std::exchange(request.flows_left, 0);
    ++replays_;
    context_.meter.repeat(id_, request, recording);
    end_request(id, recording.blamed);
  }
}

void FlowPartition::finish() {
  for (const RoutedPhase& phase : phases_) context_.meter.count(phase, id_);
}

}  // namespace closim::flow
