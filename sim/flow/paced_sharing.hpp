// Max-min sharing that looks at rates only now and then. At each look, each of a request's flows takes the
// least, over its links, of
//
//     max(capacity / all the weight, (capacity - load that is limited elsewhere) / weight that is limited
//     here),
//
// and updates the links' sums. Max-min fair rates are the fixed point. A call so
// costs its links times its looks, whatever else happens meanwhile.
//
// On a lossless fabric, flows that can fill a buffer are handed to the queues when they meet congestion.
#pragma once

#include "sim/flow/queues.hpp"

namespace closim::flow {

class PacedSharing final : public Sharing {
 public:
  // Requests look after each `share` of their durations.
  PacedSharing(const FlowNetwork& network, FlowListener& listener, double share, const QueueHooks& hooks);

  void run(Time now) override;
  void add(Request& request, std::span<const Progress> flows) override;
  void take_out(Request& request, Time now, std::vector<Progress>& flows) override;
  void settle(Time now) override;
  Time next() override { return std::min(looks_.next(), queues_.next()); }
  void tell(const Request& request, Time span) override;
  void on_new_capacity(LinkId link) override;
  void report(EngineTotals& totals) override { queues_.report(totals); }

 private:
  struct PacedFlow : Progress {
    const Call::Load* first;
    const Call::Load* last;
    const Call::Load* limiter;  // null if no link limits it
    float rate;                 // as the sums have it
  };
  struct Awake {
    Request* request = nullptr;
    std::vector<PacedFlow> flows;
    Time looked;
    // As of its last look.
    bool speeds_up = false;
    double held_back = 0;  // bytes; see share_held_back()
    double wait_s = 0;     // the longest in a queue
  };

  void set_limiter(PacedFlow& flow, const Call::Load* limiter, float rate);
  void leave_links(PacedFlow& flow);
  void look(Awake& awake, PacedFlow& flow, double since_s);
  [[nodiscard]] double share_held_back(const Call& call, const PacedFlow& flow) const;
  void end_flows(Awake& awake, Time now, double ahead_s);
  void hand_over(Awake& awake);
  void schedule(Awake& awake, Time now);

  const FlowNetwork& network_;
  FlowListener& listener_;
  const QueueHooks& hooks_;
  IdVector<LinkId, LinkSums> sums_;
  IdVector<RequestId, Awake> awake_;
  LookQueue looks_;
  std::vector<RequestId> looking_;  // at this instant
  std::vector<Use> waits_;          // of the flow that looks: its links that have a queue in either direction
  Queues queues_;
};

}  // namespace closim::flow
