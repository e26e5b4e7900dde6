// Makes room for `operations.spares`: beside the jobs if the fabric can grow, and otherwise at their cost.
#pragma once

#include <functional>

#include "sim/scenario/scenario.hpp"

namespace closim::inline scenario {

// Reads the jobs, of which those that state no size leave so many hosts free. A trial changes nothing.
using JobReader = std::function<std::vector<JobSpec>(std::uint32_t free_hosts, bool trial)>;

// Sets the scenario's jobs, and may add hosts to its fabric.
void read_jobs_beside_spares(Scenario& scenario, const JobReader& read);

}  // namespace closim::inline scenario
