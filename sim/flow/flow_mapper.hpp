// Turns a transfer into one rate variable: the links that it loads, each with its weight.
#pragma once

#include <span>
#include <vector>

#include "sim/edge_router.hpp"
#include "sim/flow/link_model.hpp"
#include "sim/flow/sharing.hpp"

namespace closim {

// What a flow-level simulation runs on.
struct FlowNetwork {
  const EdgeRouter& edges;
  const Transport& transport;
  const LinkModel& links;

  [[nodiscard]] const Fabric& fabric() const { return edges.router().fabric(); }
};

// Each thread needs its own.
class FlowMapper {
 public:
  struct Demand {
    double bytes = 0;    // on the largest edge, headers included; the variable's rate is that edge's
    double latency = 0;  // of the mean edge, in picoseconds
    double line_rate = unlimited;  // the most that its hosts' links allow
  };

  explicit FlowMapper(const FlowNetwork& network) : network_(network), fabric_(network.fabric()) {}

  // Leaves `uses` empty if the transfer puts no bytes on any link.
  Demand map(std::span<const Edge> edges, std::vector<Use>& uses);

 private:
  void add_edge(const Edge& edge, Demand& demand, std::vector<Use>& uses);
  void merge(std::vector<Use>& uses);

  FlowNetwork network_;
  const Fabric& fabric_;
  std::vector<LinkId> path_;
  std::vector<Use> unmerged_;
  std::vector<std::uint32_t> table_;
};

}  // namespace closim
