// The transfers of one partition's calls. A call whose phases the engine has kept is not planned again.
#pragma once

#include "base/pool.hpp"
#include "sim/executor/engine.hpp"
#include "sim/executor/pending_collectives.hpp"

namespace closim::inline executor {

// A call's phases that are still to start.
using PlanId = Id<struct PlanTag>;

class CallPlans {
 public:
  CallPlans(const Fabric& fabric, const MessageCosts& costs, const Engine& engine)
      : fabric_(fabric), costs_(costs), engine_(engine) {}

  // Of all the ranks of its TP group or gang. It lasts until the next call of this.
  Phase plan_send(const Step& step);
  PlanId plan_part(const PendingCollective& collective, std::uint32_t part);

  [[nodiscard]] Time launch_time(PlanId id) const { return open_[id].plan.launch; }
  // Makes `id` invalid with the last phase, which lasts until the next call of this.
  Phase next_phase(PlanId& id);

 private:
  struct OpenPlan {
    CallPlan plan;
    TransferList list;  // empty if the engine keeps its phases
    std::uint32_t next_phase;
  };

  template <class Fill>
  CallPlan find_or_fill(TpGroup& owner, CallKey key, TransferList& list, const Fill& fill);

  void pace_pipelines(TransferList& list) const;

  const Fabric& fabric_;
  MessageCosts costs_;
  const Engine& engine_;
  PhaseId next_phase_id_{0};
  Pool<PlanId, OpenPlan> open_;
  TransferList send_;
  TransferList last_large_;
  std::vector<GpuId> gpus_;
};

}  // namespace closim::inline executor
