// Answers the front end's questions about one result's fabric. A question is a word and its arguments:
//
//   view:fabric, view:pod/3, view:rack/16-19, view:switch/7   a drawing
//   link:12, node:7                                           the details of a link, or of a switch or a NIC
//   rack:3                                                    the elevation of a rack
//   box:pod/3:40, cables:pod/3:5                              those of a drawing's box or line, by its number
//   search:leaf1                                              the parts with such a name
#pragma once

#include <mutex>

#include "sim/views/fabric_view.hpp"
#include "tools/pages/page.hpp"
#include "tools/pages/part_details.hpp"
#include "topology/plan/elevations.hpp"

namespace closim::inline pages {

class FabricMap {
 public:
  // The result must have its views, and outlive this.
  explicit FabricMap(const Result& result);

  // What a page needs before it asks.
  [[nodiscard]] Json overview() const;
  // The machine room, by load, and by job at the tenants' worst moment. That is null if no job ran then.
  [[nodiscard]] Json floor() const { return floor_of(view_floor(result_.views->cluster, mean_loads_)); }
  [[nodiscard]] Json floor_by_job() const;
  // Both throw an InputError for a part that the fabric lacks. The first has the loads of the whole run.
  [[nodiscard]] Json answer(std::string_view question) const { return answer(question, mean_loads_); }
  [[nodiscard]] Json answer(std::string_view question, const CableLoads& loads) const;

  // A link's flows, and the details of one of them.
  [[nodiscard]] Json flows_on(std::string_view link, const FlowIndex& index, const CancelFlag& cancel) const;
  [[nodiscard]] Json flow(std::string_view number, const FlowIndex& index, const CableLoads& loads) const;
  [[nodiscard]] const CableLoads& mean_loads() const { return mean_loads_; }

 private:
  // The first few switches, sites, pods, racks, hosts, NICs and GPUs whose names hold the text, in any letter
  // case, the shortest name first. A link is found by its id, as in "link 12", or by its ends, as in "leaf0 >
  // spine1". Each comes with the question that shows it.
  [[nodiscard]] Json search(std::string_view text) const;
  // In floor_map.cpp.
  [[nodiscard]] Json floor_of(const std::vector<RackView>& racks) const;
  [[nodiscard]] Json elevation_blocks(RackId id) const;
  // The elevation of a single rack, or the ways to those of a few.
  [[nodiscard]] Json rack_blocks(const Scope& scope) const;
  // In tree_map.cpp: each congestion tree with the moments at which it grows, and where the trees lie in a
  // view.
  [[nodiscard]] Json trees() const;
  [[nodiscard]] Json trees_in(const FabricView& view) const;

  [[nodiscard]] Scope scope_named(std::string_view id) const;
  [[nodiscard]] FabricView view_named(std::string_view id) const;
  [[nodiscard]] Json view_json(std::string_view id, const CableLoads& loads) const;
  [[nodiscard]] std::string view_of(NodeId node) const;
  // With the view that shows these cables or this node, and the lines and boxes to mark there.
  [[nodiscard]] Json details(const std::string& title, const Report& report, const std::string& view = {},
                             std::span<const LinkId> links = {}, NodeId node = {}) const;
  [[nodiscard]] Json link_json(LinkId link, const CableLoads& loads) const;
  [[nodiscard]] Json node_json(NodeId node, const CableLoads& loads) const;

  const Result& result_;
  const Fabric& fabric_;
  Scopes scopes_;
  CableLoads mean_loads_;
  FabricView whole_;
  mutable std::once_flag found_elevations_;
  mutable IdVector<RackId, Elevation> elevations_;
};

// As the front end takes it.
Json load_json(const ViewLoad& load);

}  // namespace closim::inline pages
