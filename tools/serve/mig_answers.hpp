// What the explorer's MIG dialog asks. The scenario's jobs are left aside, since they may not fit the new
// slices.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/scenario/scenario.hpp"

namespace closim::serve {

// The GPU's profiles, the layout of each GPU of one host, and the mig-parted file of all hosts.
Json mig_of_host(ScenarioSource source, std::uint32_t host);

// Where so many slices of each profile would lie on one GPU. Throws an InputError that names each limit they
// exceed.
Json fit_slices(ScenarioSource source, const std::map<std::string, std::uint32_t>& counts);

}  // namespace closim::serve
