// A rack as it is seen from the front.
#pragma once

#include "topology/plan/elevations.hpp"

namespace closim::inline formats {

// A device, some patch panels, or empty units.
struct Shelf {
  std::string_view kind;  // a device's, panel, or nothing
  std::uint32_t first_unit;
  std::uint32_t units;
  std::string text = {};
  double watts = 0;
  NodeId device = {};
};

// From the top down.
std::vector<Shelf> front_of(const Elevation& rack, const Topology& topology, const FloorSpec& floor);

// "40 of 48 units, 38 kW of 41 kW"
std::string use_of(const Elevation& rack, const FloorSpec& floor);

}  // namespace closim::inline formats
