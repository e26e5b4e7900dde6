// The flow engine's counters: bytes on each link, time lost at each tier, and a record of each edge.
#pragma once

#include "sim/flow/request.hpp"

namespace closim::flow {

class FlowMeter {
 public:
  // With no `loads`, it only records edges.
  FlowMeter(const FlowNetwork& network, LinkLoads* loads, const EngineHooks& hooks);

  // Whether ran() must hear of each flow's paces, and whether arrived() must hear of each that was
  // undisturbed.
  [[nodiscard]] bool follows_paces() const {
    return loads_ != nullptr && (loads_->history || loads_->intervals);
  }
  [[nodiscard]] bool follows_flows() const { return follows_paces() || hooks_.on_edge; }
  void ran(Call& call, std::uint32_t route, Time from, Time to, double pace);
  void arrived(const Request& request, std::uint32_t route, Time arrival);
  void lost(const Route& route, LinkId link, double seconds);

  // The bytes of a flow that did not run from start to end on one route.
  void count_part(const Call& call, const Route& route, double bytes);
  // Those of the call's other runs. Call before it loses its routes.
  void count_runs(const Call& call);
  // Call before the network is made anew, and at the end.
  void close();

  [[nodiscard]] double hook_seconds() const { return hook_seconds_; }

 private:
  [[nodiscard]] bool carries_bytes(LinkId link) const;
  void count(const Call& call, const Route& route, std::uint32_t traffic_class, double bytes);
  void weigh_tiers(Call& call) const;
  void spread_crossings(const ClosTrunks& trunks);
  void spread_pools();

  const FlowNetwork& network_;
  LinkLoads* loads_;
  const EngineHooks& hooks_;
  std::vector<std::unordered_map<std::uint64_t, double>> crossed_;  // by traffic class and pair of leaves
  std::vector<double> pooled_;  // laid out as the loads, while links are pooled
  double hook_seconds_ = 0;
};

}  // namespace closim::flow
