// Answers the front end's questions about one result's fabric. A question is a word and its arguments:
//
//   view:fabric, view:pod/3, view:rack/16-19, view:switch/7   a drawing
//   link:12, node:7                                           the details of a link, or of a switch or a NIC
//   box:pod/3:40, cables:pod/3:5                              those of a drawing's box or line, by its number
//   search:leaf1                                              the parts with such a name
#pragma once

#include "sim/views/fabric_view.hpp"
#include "tools/pages/page.hpp"
#include "tools/pages/part_details.hpp"

namespace closim::inline pages {

class FabricMap {
 public:
  // The result must have its views, and outlive this.
  explicit FabricMap(const Result& result);

  // What a page needs before it asks.
  [[nodiscard]] Json overview() const;
  [[nodiscard]] Json floor() const;
  // Both throw an InputError for a part that the fabric lacks. The first has the loads of the whole run.
  [[nodiscard]] Json answer(std::string_view question) const { return answer(question, mean_loads_); }
  [[nodiscard]] Json answer(std::string_view question, const CableLoads& loads) const;

  // A link's flows, and the details of one of them.
  [[nodiscard]] Json flows_on(std::string_view link, const FlowIndex& index, const CancelFlag& cancel) const;
  [[nodiscard]] Json flow(std::string_view number, const FlowIndex& index) const;

 private:
  // The first few switches, sites, pods, racks, hosts and NICs whose names hold the text, in any letter case,
  // the shortest name first. A link is found by its id, as in "link 12", or by its ends, as in "leaf0 >
  // spine1". Each comes with the question that shows it.
  [[nodiscard]] Json search(std::string_view text) const;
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
};

}  // namespace closim::inline pages
