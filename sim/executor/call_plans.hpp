// The transfers of one partition's calls. Those of a call that repeats are planned once, and kept.
#pragma once

#include "base/pool.hpp"
#include "sim/executor/tp_group.hpp"
#include "workloads/program/job_context.hpp"

namespace closim::inline executor {

// A call's phases that are still to start.
using PlanId = Id<struct PlanTag>;

class CallPlans {
 public:
  CallPlans(const Fabric& fabric, const MessageCosts& costs, std::size_t most_kept_edges)
      : fabric_(fabric), costs_(costs), edges_left_(most_kept_edges) {}

  // Of all the TP ranks. It lasts until the next call of this.
  Phase plan_send(const Step& step);
  // Of one TP rank. `owner` is the member in whose partition that rank always starts.
  PlanId plan_collective(const Step& step, const std::vector<TpGroupId>& members, std::uint32_t tp_rank,
                         TpGroup& owner);

  [[nodiscard]] Time launch_time(PlanId id) const { return open_[id].plan->list.launch; }
  // Makes `id` invalid with the last phase, which lasts until the next call of this.
  Phase next_phase(PlanId& id);

 private:
  struct OpenPlan {
    CallPlan own;
    const CallPlan* plan;  // that, or a kept one
    std::uint32_t next_phase;
  };

  template <class Fill>
  const CallPlan& find_or_fill(TpGroup& owner, CallKey key, CallPlan& scratch, const Fill& fill);

  void pace_pipelines(TransferList& list) const;

  const Fabric& fabric_;
  MessageCosts costs_;
  std::size_t edges_left_;
  std::deque<CallPlan> kept_;
  PhaseId next_phase_id_{0};
  Pool<PlanId, OpenPlan> open_;
  CallPlan send_;
  TransferList last_large_;
  std::vector<GpuId> gpus_;
};

}  // namespace closim::inline executor
