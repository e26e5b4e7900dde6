#include "sim/flow/undisturbed.hpp"

#include "sim/flow/exact_sharing.hpp"

namespace closim::flow {
namespace {

// The exact solver, on only the links that a call overloads. The others leave each flow its top rate.
class PrivateRun final : FlowListener {
 public:
  PrivateRun(const Call& call, const FlowNetwork& network) : call_(call), network_(network) {
    for (const LinkId link : call.overloaded) capacities_.add(network.capacity(link));
    for (const Route& route : call.routes) reduce(route);
    request_.id = RequestId{0};
    request_.call = &reduced_;
  }

  std::vector<Progress> run(Time until, const CancelFlag& cancel) {
    for (const Route& route : call_.routes)
      flows_.push_back(
          {.left = route.bytes, .free_rate = route.free_rate(), .updated = {}, .route = size32(flows_)});
    std::vector<Progress> moving;
    std::ranges::copy_if(flows_, std::back_inserter(moving), [&](const Progress& flow) {
      return call_.routes[flow.route].last_use > call_.routes[flow.route].first_use;
    });
    ExactSharing sharing(capacities_, *this, false);
    sharing.add(request_, moving);
    for (Time now;; sharing.run(now)) {
      cancel.check();
      sharing.settle(now);
      if (now == until || sharing.next() == Time::never()) break;
      now = std::min(sharing.next(), until);
      refuse_time_past_horizon(now);
    }
    moving.clear();
    sharing.take_out(request_, until, moving);
    for (const Progress& flow : moving) keep(flow);
    return std::move(flows_);
  }

  [[nodiscard]] const HeldTiers& held() const { return held_; }

 private:
  void reduce(const Route& route) {
    Route& reduced = reduced_.routes.emplace_back(route);
    reduced.first_use = size32(reduced_.links);
    reduced.cap = route.top_rate;
    for (const auto& [use, link] : std::span(call_.overloading).subspan(reduced.first_use)) {
      if (use >= route.last_use) break;
      reduced_.links.push_back(link);
      reduced_.weights.push_back(call_.weights[use]);
      if (call_.links[use] == route.tightest) reduced.cap = unlimited;
    }
    reduced.last_use = size32(reduced_.links);
  }

  void keep(const Progress& flow) {
    const LinkId link = flow.blamed.valid() ? flow.blamed : flow.held_by;
    flows_[flow.route] = flow;
    flows_[flow.route].blamed =
        link.valid() ? call_.overloaded[link.value] : call_.routes[flow.route].tightest;
  }
  void on_held(Request& /*request*/, LinkId link) override {
    network_.note_tier(call_.overloaded[link.value], held_);
  }
  void on_sent(Request& /*request*/, const Progress& flow) override {
    keep(flow);
    flows_[flow.route].left = 0;
  }

  const Call& call_;
  const FlowNetwork& network_;
  IdVector<LinkId, double> capacities_;
  Call reduced_;
  Request request_;
  std::vector<Progress> flows_;
  HeldTiers held_;
};

}  // namespace

void time_alone(Call& call, const FlowNetwork& network, const CancelFlag& cancel) {
  std::vector<Progress> solved;
  if (!call.overloaded.empty()) {
    PrivateRun run(call, network);
    solved = run.run(Time::never(), cancel);
    call.held_alone = run.held();
  }
  for (std::size_t index = 0; index < call.routes.size(); ++index) {
    Route& route = call.routes[index];
    route.sending_alone = solved.empty() ? time_to_send(route.bytes, route.top_rate) : solved[index].updated;
    route.blamed_alone = solved.empty() ? route.tightest : solved[index].blamed;
    if (route.top_rate < route.free_rate()) network.note_tier(route.tightest, call.held_alone);
    if (route.sending_alone >= call.sent_alone) call.blamed_alone = route.blamed_alone;
    call.sent_alone = std::max(call.sent_alone, route.sending_alone);
    call.arrived_alone =
        std::max(call.arrived_alone, route.sending_alone + route.latency.after(route.sending_alone));
  }
  call.stage = Call::Stage::timed;
}

void progress_alone(const Call& call, const FlowNetwork& network, Time start, Time now, bool exact,
                    std::vector<Progress>& flows) {
  const bool solves = exact && now > start && !call.overloaded.empty();
  const std::vector<Progress> solved =
      solves ? PrivateRun(call, network).run(now - start, {}) : std::vector<Progress>();
  flows.clear();
  for (const Route& route : call.routes) {
    const bool moves = route.sending_alone > Time{};
    Progress flow{.left = route.bytes,
                  .pace = moves ? route.bytes / route.sending_alone.seconds() : route.top_rate,
                  .free_rate = route.free_rate(),
                  .updated = start,
                  .route = size32(flows),
                  .held_by = network.is_link(route.blamed_alone) ? route.blamed_alone : LinkId{}};
    if (now > start) {
      flow.advance(std::min(now, start + route.sending_alone));
      if (solves) flow.left = solved[flow.route].left;
      if (now >= start + route.sending_alone) flow.left = 0;
    }
    flows.push_back(flow);
  }
}

}  // namespace closim::flow
