// The link loads of shifts, in which port i sends to port i + s. Rings and many all-to-alls are shifts.
#pragma once

#include <vector>

#include "topology/routing/grade.hpp"

namespace closim::inline routing {

// Adds the shifts of one plane's ports to the grade.
void add_shift_loads(const Router& router, std::vector<EndpointId> ports, std::uint64_t seed,
                     RouteGrade& grade);

}  // namespace closim::inline routing
