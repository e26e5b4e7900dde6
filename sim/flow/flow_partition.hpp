// One partition's requests and their flows. Threads may work on different partitions at once.
#pragma once

#include <deque>
#include <optional>
#include <set>

#include "sim/executor/executor.hpp"
#include "sim/flow/flow_meter.hpp"
#include "sim/flow/max_min.hpp"
#include "sim/flow/request.hpp"
#include "sim/flow/virtual_clocks.hpp"

namespace closim::flow {

// What all partitions share.
struct FlowContext {
  const EngineSetup& setup;
  const FlowNetwork& network;
  MaxMin& solver;
  FlowMeter& meter;
  Tolerance tolerance;
  Executor* executor = nullptr;
  std::optional<VirtualClocks> clocks = {};   // while the solver is dense; they are for one thread
  std::optional<LinkBookings> bookings = {};  // while phases are kept and replayed
  Time now = {};
};

class alignas(64) FlowPartition {
 public:
  FlowPartition(FlowContext& context, PartitionId id, std::size_t most_kept_uses)
      : context_(context), id_(id), mapper_(context.network), uses_left_(most_kept_uses) {}

  // An instant takes these steps in order, with the solver before the last.
  void run(Engine& engine);
  void start(WorkRequestId wr_id, Label label, const Phase& phase);
  // These three are for one thread.
  void remove_bookings(LinkBookings& bookings);
  void add_bookings(LinkBookings& bookings, std::vector<Booking*>& disturbed);
  void disturb(RequestId id);
  void resume_disturbed();
  void reschedule();

  // The virtual clocks take the flows from the finish queue, and give them back at the end or as they finish.
  void join_clocks();
  void leave_clocks();
  void finish_now(Flow& flow);
  // Reports the flows on the clocks to the meter.
  void meter_clocks();

  Time next_time();
  [[nodiscard]] std::size_t flows_to_resume() const { return flows_to_resume_; }
  [[nodiscard]] std::size_t flows_removed() const { return removed_.size(); }

  void cancel(JobId job);
  // Before the network changes, these take flows out of the solver. route_again() then puts them back, with
  // the stalled ones.
  void unroute(Flow& flow);
  void unroute_detoured();
  void unroute_all();
  void route_again();
  // Throws a StuckError if a flow has no route.
  void refuse_stalled() const;

  // Counts the bytes of the phases that were kept. For one thread.
  void finish();
  [[nodiscard]] std::uint64_t flows_started() const { return flows_started_; }
  [[nodiscard]] std::uint64_t flows_ended() const { return flows_ended_; }
  [[nodiscard]] std::uint64_t replays() const { return replays_; }
  [[nodiscard]] const HeldTiers& held_tiers() const { return held_tiers_; }

 private:
  // What it takes to route a flow again.
  struct Plan {
    std::vector<Edge> edges;
    Transfer transfer;
  };

  // In flow_partition.cpp.
  Flow& make_flow(RequestId request, std::uint32_t index, std::uint32_t edges);
  void route_flow(Flow& flow, std::span<const Edge> edges, const Transfer& transfer);
  void retime(Flow& flow, Time now);
  void end_flow(Flow& flow, Time now);
  void end_request(RequestId id, LinkId blamed);
  void count_bytes_sent(Flow& flow);
  void take_rate(Flow& flow);
  template <class Visit>
  void for_each_live_flow(const Visit& visit);
  template <class Visit>
  void for_each_rated_flow(const Visit& visit);
  // In replay.cpp.
  RoutedPhase* find_routed(Label label, const Phase& phase);
  void start_routed(RequestId id);
  void resume(RequestId id);
  void record(const Flow& flow, Request& request);
  void end_replays();

  FlowContext& context_;
  PartitionId id_;
  FlowMapper mapper_;
  Pool<FlowId, Flow> flows_;
  Pool<RequestId, Request> requests_;
  FinishQueue draining_;
  TimerQueue<WorkRequestId> arriving_;  // requests whose last byte is on its way
  std::vector<FlowId> removed_;         // the solver may still look at them
  IdVector<FlowId, Plan> plans_;
  std::vector<FlowId> stalled_;
  std::set<FlowId> detoured_;

  std::deque<RoutedPhase> phases_;   // by PhaseId
  std::size_t uses_left_;            // to keep; a change of rate counts as two
  TimerQueue<RequestId> replaying_;  // may hold some that have since been disturbed
  std::vector<RequestId> unbooked_;
  std::vector<RequestId> ended_;  // still booked
  std::vector<RequestId> disturbed_;
  std::size_t flows_to_resume_ = 0;
  std::vector<Flow*> resumed_;
  std::vector<Use> uses_;

  std::uint64_t flows_started_ = 0;
  std::uint64_t flows_ended_ = 0;
  std::uint64_t replays_ = 0;
  HeldTiers held_tiers_;  // between switches
};

}  // namespace closim::flow
