// Max-min sharing that follows every change of every rate.
#pragma once

#include "base/pool.hpp"
#include "sim/flow/virtual_clocks.hpp"

namespace closim::flow {

class ExactSharing final : public Sharing {
 public:
  // A call's links that lie past the capacities are limits, as in FlowNetwork. With `plain` it never fills
  // densely.
  ExactSharing(const IdVector<LinkId, double>& capacities, FlowListener& listener, bool plain);

  void run(Time now) override;
  void add(Request& request, std::span<const Progress> flows) override;
  void take_out(Request& request, Time now, std::vector<Progress>& flows) override;
  void settle(Time now) override;
  Time next() override { return std::min(draining_.next(), clocks_ ? clocks_->next() : Time::never()); }
  void on_new_capacity(LinkId link) override { solver_.set_capacity(link, capacities_[link]); }
  void report(EngineTotals& totals) override { totals.dense_solves += dense_solves_; }

 private:
  LinkId solver_link(LinkId link);
  void remove(Flow& flow, Time now);
  void retime(Flow& flow, Time now);
  void take_rate(Flow& flow, Time now);
  void reschedule(Time now);
  void run_clocks(Time now);
  template <class Visit>
  void for_each_paced_flow(const Visit& visit);

  const IdVector<LinkId, double>& capacities_;
  FlowListener& listener_;
  MaxMin solver_;
  std::vector<LinkId> limits_;  // the solver's links for them
  Pool<FlowId, Flow> flows_;
  IdVector<RequestId, std::vector<FlowId>> flows_of_;  // some may have ended
  FinishQueue draining_;
  std::optional<VirtualClocks> clocks_;  // while the solver is dense, these have the flows
  Time clocks_began_;
  Time next_averaging_;
  std::uint64_t dense_solves_ = 0;
};

}  // namespace closim::flow
