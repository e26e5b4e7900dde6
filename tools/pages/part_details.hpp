// What a click on a part of the fabric shows: a link, a switch, or several of either.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/views/cable_loads.hpp"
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

  // A row for each link, in this order.
  [[nodiscard]] Table link_table(std::span<const LinkId> links) const;

 private:
  [[nodiscard]] std::string state_of(CableId cable) const;
  [[nodiscard]] std::string load_text(LinkId link) const;
  void explain_load(LinkId link, Report& report) const;
  void explain_blame(LinkId link, Report& report) const;

  const Result& result_;
  const Fabric& fabric_;
  const CableLoads& loads_;
};

ViewLoad load_of_nodes(const Fabric& fabric, const CableLoads& loads, std::span<const NodeId> nodes);

}  // namespace closim::inline pages
