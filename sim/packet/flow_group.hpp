// Flows that share ports with each other and with no others. The group takes turns at two things. In a
// *sample* its packets are simulated, and it measures what the flows get. In a *skip* they move as a fluid
// that gets the same. When one of them runs out of data, the others share what it leaves.
//
// Only a one-off flow is steady by itself. The edges of a ring and the flows of a call that repeats come and
// go, so they are measured by their kind.
//
// Rates are in packets a second.
#pragma once

#include "sim/packet/pair_flow.hpp"

namespace closim::packet {

class FlowGroup {
 public:
  struct Rules {
    double tolerance;
    Time round_trip;  // of the fabric
    Time cycle;       // of the congestion control
    // Flow control alone divides a link by ingress port, and so unevenly for good. Otherwise shares even out.
    bool shares_persist;
    const Transport& transport;
  };

  FlowGroup(const Rules& rules, Time now);

  // For a flow that is new to the group, or has just been given more to send.
  void add(PairFlow& flow, const PairLinks& links);
  // Forgets how steady the group has been.
  void restart(Time now);
  // The next sample must wait for queues to build, since flows have started without packets.
  void needs_warm_up() { cold_ = true; }
  [[nodiscard]] std::span<PairFlow* const> flows() const { return flows_; }
  [[nodiscard]] bool has(const PairFlow& flow) const {
    return flow.member.index < flows_.size() && flows_[flow.member.index] == &flow;
  }

  // Returns the time at which to call end_sample().
  Time begin_sample(Time now);
  // Returns how long the group may now skip, which may be no time.
  Time end_sample(Time now);

  // Returns when to take the next step of a skip, or `now` if the skip must end.
  [[nodiscard]] Time next_step(Time now) const;
  // The time within which starts and ends may be taken as one.
  [[nodiscard]] Time resolution() const;
  // Moves the flows' positions on, and returns those that have moved.
  std::span<PairFlow* const> step(Time from, Time to);

 private:
  struct Ratio {
    double above = 0;
    double below = 0;

    void add(double more_above, double more_below) { *this = {above + more_above, below + more_below}; }
  };

  // Returns false if some flow may be waiting for a timeout.
  bool measure_flows(Time now);
  void weigh_flows();
  // Each of these returns by what share its figures have changed since the last sample.
  double measure_jobs();
  double calibrate_links();
  double calibrate_kinds();
  [[nodiscard]] bool lost_to_other_flows(const PairFlow& flow) const;
  [[nodiscard]] double efficiency_of(const PairFlow& flow) const;

  const Rules& rules_;
  std::vector<PairFlow*> flows_;
  std::vector<PairFlow*> open_;  // those that had work at the last sample or step, or got it since
  Time formed_;
  Time shortest_sample_;
  Time sample_start_;
  Time sample_length_;
  bool cold_ = false;
  bool rates_stale_ = false;       // a flow has ended since they were found, so the next step must be short
  double in_flight_ = 0;           // at the last sample
  bool backpressure_ = false;      // pauses or the like leave a one-off flow's bottleneck short of full
  Time stale_at_ = Time::never();  // when the last sample no longer stands for the group

  std::unordered_map<std::uint32_t, std::uint32_t> trunk_numbers_;
  std::vector<double> capacities_;
  std::vector<double> usable_;               // the same, less what the last sample showed to be lost
  std::vector<double> loads_;                // in the last sample
  std::map<JobId, double> job_rates_;        // of its one-off flows
  std::map<FlowKind, double> efficiencies_;  // of the others: what they get, over their fair rates
  std::map<FlowKind, double> surpluses_;
  std::map<JobId, Ratio> lifetimes_;  // of its recurring flows: the mean in seconds, by their packets
  FairRates solver_;
  std::vector<FairRates::Claim> claims_;
  std::vector<PairFlow*> moved_;
};

}  // namespace closim::packet
