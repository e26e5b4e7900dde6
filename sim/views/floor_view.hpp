// The machine room from above.
#pragma once

#include "sim/views/cable_loads.hpp"
#include "sim/views/scopes.hpp"

namespace closim::inline views {

// A rack, or on a large floor a row of them.
struct RackView {
  Scope scope;
  double left_m = 0;
  double right_m = 0;
  double y_m = 0;
  std::uint32_t hosts = 0;
  std::uint32_t switches = 0;
  ViewLoad load = {};  // of its hosts' cables
};

std::vector<RackView> view_floor(const Cluster& cluster, const CableLoads& loads);

}  // namespace closim::inline views
