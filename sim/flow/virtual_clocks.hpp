// Times the flows of a dense problem (dense_filling.hpp). Each bottleneck has a *virtual clock*, which counts
// the bytes that any one of its flows has sent, since they all have one rate. A flow ends at a fixed reading
// of that clock, so a change of rate touches the clock and no flow (Demers, Keshav and Shenker, SIGCOMM
// 1989).
#pragma once

#include "sim/flow/flow.hpp"
#include "sim/flow/max_min.hpp"

namespace closim::flow {

class VirtualClocks {
 public:
  explicit VirtualClocks(Time now) : now_(now) {}

  // An instant takes these steps in order. The first moves the clocks, and takes out the flows that end.
  const std::vector<Flow*>& advance(Time now);
  // Between the two, flows may join the clock of the link that holds them, and leave it.
  void set_rates(const MaxMin& solver);

  void join(Flow& flow);
  void leave(Flow& flow);
  // Sets the flow's pace to its mean since it was last updated. leave() does so too.
  void average_pace(Flow& flow) const;

  [[nodiscard]] Time next() const { return next_; }

 private:
  struct Clock {
    double bytes = 0;
    double rate = 0;
    Time due;  // of its first flow
    FlowsByEnd flows;
  };

  [[nodiscard]] Time first_due(const Clock& clock) const;

  Time now_;
  Time next_ = Time::never();
  IdVector<LinkId, Clock> clocks_;
  std::vector<LinkId> running_;
  std::vector<Flow*> ended_;
};

}  // namespace closim::flow
