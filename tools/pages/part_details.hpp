// What a click on a part of the fabric shows: a link, a switch, a flow, or several of those.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/views/cable_loads.hpp"
#include "sim/views/flow_index.hpp"
#include "tools/report/report.hpp"

namespace closim::inline pages {

// The result must have its views.
class PartDetails {
 public:
  PartDetails(const Result& result, const CableLoads& loads)
      : result_(result), fabric_(result.views->cluster.fabric()), loads_(loads) {}

  // Its load, the jobs that use it, and why it is busy.
  [[nodiscard]] Report of_link(LinkId link) const;
  // Each port of a switch or a NIC.
  [[nodiscard]] Report of_node(NodeId node) const;
  // Those with faults, and then the busiest.
  [[nodiscard]] Report of_nodes(std::span<const NodeId> nodes) const;
  [[nodiscard]] Report of_cables(std::span<const CableId> cables, std::size_t most) const;
  // The first few of one link's flows.
  [[nodiscard]] Report of_flows(const FlowIndex& index, std::span<const PairFlowId> flows) const;
  [[nodiscard]] Report of_flow(const IndexedFlow& flow, std::span<const LinkId> path) const;

 private:
  // A row for each link, in this order.
  [[nodiscard]] Table link_table(std::span<const LinkId> links) const;
  [[nodiscard]] std::string state_of(CableId cable) const;
  [[nodiscard]] std::string load_text(LinkId link) const;
  void explain_load(LinkId link, Report& report) const;
  void explain_blame(LinkId link, Report& report) const;

  const Result& result_;
  const Fabric& fabric_;
  const CableLoads& loads_;
};

ViewLoad load_of_nodes(const Fabric& fabric, const CableLoads& loads, std::span<const NodeId> nodes);
// "host0/gpu1 > host9/gpu1"
std::string flow_name(const Fabric& fabric, const IndexedFlow& flow);

}  // namespace closim::inline pages
