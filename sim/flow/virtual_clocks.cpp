#include "sim/flow/virtual_clocks.hpp"

namespace closim::flow {
namespace {

void set_mean_pace(Flow& flow, double bytes_left, Time now) {
  if (now > flow.updated) flow.pace = (flow.left - bytes_left) / (now - flow.updated).seconds();
}

}  // namespace

Time VirtualClocks::first_due(const Clock& clock) const {
  if (clock.flows.empty()) return Time::never();
  return now_ + time_to_send(std::max(clock.flows.begin()->first - clock.bytes, 0.0), clock.rate);
}

const std::vector<Flow*>& VirtualClocks::advance(Time now) {
  ended_.clear();
  for (const LinkId link : running_) {
    Clock& clock = clocks_[link];
    for (; clock.due <= now; clock.due = first_due(clock)) {
      const auto first = clock.flows.extract(clock.flows.begin());
      Flow& flow = *ended_.emplace_back(first.mapped());
      set_mean_pace(flow, first.key() - clock.bytes - clock.rate * (now - now_).seconds(), now);
    }
    clock.bytes += clock.rate * (now - now_).seconds();
  }
  now_ = now;
  return ended_;
}

void VirtualClocks::set_rates(const MaxMin& solver) {
  running_.assign(solver.bottlenecks().begin(), solver.bottlenecks().end());
  next_ = Time::never();
  for (const LinkId link : running_) {
    Clock& clock = clocks_[link];
    clock.rate = solver.level(link);
    clock.due = first_due(clock);
    next_ = std::min(next_, clock.due);
  }
}

void VirtualClocks::join(Flow& flow) {
  if (flow.limiter.value >= clocks_.size()) clocks_.resize(flow.limiter.value + 1);
  Clock& clock = clocks_[flow.limiter];
  if (clock.flows.empty()) clock.bytes = 0;
  flow.on_clock = clock.flows.emplace(clock.bytes + flow.left, &flow);
}

void VirtualClocks::leave(Flow& flow) {
  average_pace(flow);
  clocks_[flow.limiter].flows.erase(flow.on_clock);
}

void VirtualClocks::average_pace(Flow& flow) const {
  set_mean_pace(flow, flow.on_clock->first - clocks_[flow.limiter].bytes, now_);
}

}  // namespace closim::flow
