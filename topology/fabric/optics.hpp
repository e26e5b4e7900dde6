// How a switch or a NIC turns its lanes into light. The fiber between two ends is a `Medium`.
#pragma once

#include "base/section.hpp"

namespace closim::inline fabric {

// Price and power are shares of those of the usual module, which has a digital signal processor (DSP).
struct OpticsSpec {
  std::string name = "dsp";
  double price_share = 1;
  double power_share = 1;
  double reach_m = 1e9;      // a longer link takes the usual module
  bool co_packaged = false;  // inside the switch, so there is no module and no cage for a copper cable

  auto operator<=>(const OpticsSpec&) const = default;
  // What serves a link of this length.
  [[nodiscard]] OpticsSpec at(double length_m) const { return length_m <= reach_m ? *this : OpticsSpec(); }
};

const Schema& optics_schema();

}  // namespace closim::inline fabric
