// A part of a fabric as rows of boxes and the lines between them, with few enough of each to draw.
#pragma once

#include "sim/views/cable_loads.hpp"
#include "sim/views/scopes.hpp"

namespace closim::inline views {

// Hosts, NICs or switches. A row's boxes are listed from left to right.
struct ViewBox {
  std::string name;
  std::uint32_t row = 0;
  std::uint32_t count = 1;
  std::vector<NodeId> nodes = {};   // a host's are its NICs
  std::optional<Scope> opens = {};  // of hosts
  double beyond_cut = 0;            // the share of its hosts in the bisection's second half
};

// All the cables between two boxes, or within one.
struct ViewBundle {
  std::uint32_t lower;
  std::uint32_t upper;
  std::vector<CableId> cables = {};
};

struct FabricView {
  std::vector<std::string> rows;  // their names, from the bottom up
  std::vector<ViewBox> boxes;
  std::vector<ViewBundle> bundles;
};

// The scope's hosts, or one host's NICs, and the switches above them. The scope must have a host.
FabricView view_scope(const Fabric& fabric, const Scopes& scopes, const Scope& scope);
// One switch, with what each of its ports leads to.
FabricView view_switch(const Fabric& fabric, NodeId center);

// A rack, or on a large floor a row of them.
struct RackView {
  Scope scope;
  double left_m = 0;
  double right_m = 0;
  double y_m = 0;
  std::vector<HostId> hosts = {};
  std::uint32_t switches = 0;
  ViewLoad load = {};  // of its hosts' cables
};

std::vector<RackView> view_floor(const Cluster& cluster, const CableLoads& loads);

}  // namespace closim::inline views
