// Steps the network through its faults. Cables change at once, and routes follow after the reroute delay.
#pragma once

#include "sim/network/cluster.hpp"

namespace closim::inline network {

class FaultTimeline {
 public:
  FaultTimeline(const Cluster& cluster, Warnings& warnings);

  [[nodiscard]] Time next_change() const;
  // Moves to that time, and gives the network as it is then.
  Network advance();
  // The routes once they have caught up with the faults of `time`.
  const Routes& routes_after(Time time);

 private:
  void reroute();

  const Cluster& cluster_;
  const NetworkSpec& spec_;
  Warnings& warnings_;
  Routes routes_;
  std::vector<Time> changes_;  // ends with never
  std::size_t applied_ = 0;
  std::size_t routed_ = 0;
};

}  // namespace closim::inline network
