#include "sim/flow/exact_sharing.hpp"

namespace closim::flow {
namespace {

// A finished flow's buffer is kept for the next one unless it is larger than this.
constexpr std::size_t most_buffered_uses = 512;
// The listener sees only the mean paces of flows on virtual clocks. Each covers at most this share of their
// time.
constexpr std::int64_t means_in_span = 16;

}  // namespace

ExactSharing::ExactSharing(const IdVector<LinkId, double>& capacities, FlowListener& listener, bool plain)
    : capacities_(capacities), listener_(listener), solver_(capacities) {
  if (!plain) solver_.allow_dense();
}

LinkId ExactSharing::solver_link(LinkId link) {
  if (link.value < capacities_.size()) return link;
  while (limits_.size() <= link.value - capacities_.size()) limits_.push_back(solver_.add_link(1));
  return limits_[link.value - capacities_.size()];
}

void ExactSharing::add(Request& request, std::span<const Progress> flows) {
  if (request.id.value >= flows_of_.size()) flows_of_.resize(request.id.value + 1);
  flows_of_[request.id].clear();
  const Call& call = *request.call;
  for (const Progress& progress : flows) {
    const FlowId id = flows_.acquire();
    flows_of_[request.id].push_back(id);
    Flow& flow = flows_[id];
    static_cast<Progress&>(flow) = progress;
    flow.request = &request;
    flow.id = id;
    flow.limiter = {};
    const Route& route = call.routes[progress.route];
    flow.cap = route.cap;
    flow.uses.clear();
    flow.uses.reserve(route.last_use - route.first_use);
    for (std::uint32_t use = route.first_use; use < route.last_use; ++use)
      flow.uses.emplace_back(solver_link(call.links[use]), call.weights[use]);
    solver_.add(flow);
  }
}

void ExactSharing::remove(Flow& flow, Time now) {
  listener_.advance(*flow.request, flow, now);
  solver_.remove(flow);
  if (flow.uses.capacity() > most_buffered_uses) flow.uses = std::vector<Use>();
  flow.request = nullptr;
  flows_.release(flow.id);
}

void ExactSharing::run(Time now) {
  const auto end = [&](Flow& flow) {
    Request& request = *flow.request;
    remove(flow, now);
    listener_.on_sent(request, flow);
  };
  if (clocks_) {
    for (Flow* const flow : clocks_->advance(now)) end(*flow);
  }
  while (draining_.next() <= now) end(draining_.pop());
}

void ExactSharing::take_out(Request& request, Time now, std::vector<Progress>& flows) {
  for (const FlowId id : flows_of_[request.id]) {
    Flow& flow = flows_[id];
    if (flow.request != &request) continue;
    if (clocks_) {
      clocks_->leave(flow);
    } else {
      draining_.remove(flow);
    }
    remove(flow, now);
    flows.push_back(flow);
  }
  if (!clocks_) return;
  // Dense filling keeps the links' capacities, which may be about to change.
  solver_.solve();
  if (solver_.dense()) solver_.end_dense();
  reschedule(now);
}

void ExactSharing::retime(Flow& flow, Time now) {
  listener_.advance(*flow.request, flow, now);
  flow.pace = solver_.dense() ? solver_.level(flow.bottleneck) : flow.rate;
  flow.limiter = flow.bottleneck;
  // Where a switch's port is only as full as the sender's own, it holds nothing back.
  flow.held_by = flow.bottleneck.value < capacities_.size() ? solver_.first_limit(flow) : LinkId{};
  flow.finish = flow.pace > 0 ? now + time_to_send(flow.left, flow.pace) : Time::never();
  if (flow.is_slowed()) listener_.on_held(*flow.request, flow.held_by);
}

void ExactSharing::take_rate(Flow& flow, Time now) {
  if (flow.bottleneck == flow.limiter && (clocks_ || flow.rate == flow.pace)) return;
  const bool is_new = !flow.limiter.valid();
  if (clocks_ && !is_new) clocks_->leave(flow);
  retime(flow, now);
  if (clocks_) {
    clocks_->join(flow);
  } else if (is_new) {
    draining_.add(flow);
  } else {
    draining_.update(flow);
  }
}

template <class Visit>
void ExactSharing::for_each_paced_flow(const Visit& visit) {
  for (const FlowId id : flows_.ids()) {
    if (flows_[id].request != nullptr && flows_[id].limiter.valid()) visit(flows_[id]);
  }
}

void ExactSharing::settle(Time now) {
  solver_.solve();
  reschedule(now);
}

void ExactSharing::reschedule(Time now) {
  if (clocks_ && !solver_.dense()) {
    // The flows keep their old limiters, so that take_rate() sees any change.
    for_each_paced_flow([&](Flow& flow) {
      clocks_.value().average_pace(flow);
      listener_.advance(*flow.request, flow, now);
      flow.pace = 0;
      flow.finish = Time::never();
      draining_.add(flow);
    });
    clocks_.reset();
  }
  count_rate_changes(
      solver_.changes().drain([&](Variable& variable) { take_rate(static_cast<Flow&>(variable), now); }));
  if (solver_.dense()) run_clocks(now);
}

void ExactSharing::run_clocks(Time now) {
  ++dense_solves_;
  if (!clocks_) {
    clocks_.emplace(now);
    clocks_began_ = now;
    draining_ = {};
    for_each_paced_flow([&](Flow& flow) {
      retime(flow, now);
      clocks_.value().join(flow);
    });
  } else if (now >= next_averaging_) {
    for_each_paced_flow([&](Flow& flow) {
      clocks_.value().average_pace(flow);
      listener_.advance(*flow.request, flow, now);
    });
    next_averaging_ = now + (now - clocks_began_) / means_in_span;
  }
  clocks_.value().set_rates(solver_);
}

}  // namespace closim::flow
