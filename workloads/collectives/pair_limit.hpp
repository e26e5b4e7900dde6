// Every pair of an all-to-all is in flight at once, so its size has a limit.
#pragma once

#include "workloads/program/collective.hpp"

namespace closim::inline collectives {

constexpr std::uint64_t most_pairs = 20'000'000;
// The memory that a flow takes in a run, roughly.
constexpr double bytes_per_flow = 950;

// The flows that each member of a group starts, or 0 if this is no all-to-all.
std::uint64_t peers_at_once(const Collective& collective, std::uint32_t members,
                            std::uint32_t gpus_per_domain);

void refuse_too_many_pairs(std::uint64_t pairs, const Location& where, std::string_view fix);

}  // namespace closim::inline collectives
