// Measures routes: link loads, path lengths and loops. Pairs are of adapter ports in the same plane.
#pragma once

#include "topology/routing/router.hpp"

namespace closim::inline routing {

struct RouteGrade {
  // The most ordered pairs on one link between switches. Where there are several paths, the expected number.
  double edge_forwarding_index = 0;
  LinkId busiest_link;
  // The most flows on one such link in any shift, in which port i sends to port i + s, in order of name.
  double worst_shift_load = 0;
  std::uint64_t shifts = 0;
  std::uint64_t shifts_tried = 0;  // a sample, on a large fabric
  std::uint32_t max_hops = 0;      // cables, the hosts' own included
  std::uint64_t pairs = 0;
  std::uint64_t unrouted_pairs = 0;
  std::string unrouted_example;
  std::vector<LinkId> forwarding_loop;
  std::vector<LinkId> credit_loop;  // if all routes shared one virtual lane
};

RouteGrade grade_routes(const Router& router, std::uint64_t seed);

}  // namespace closim::inline routing
