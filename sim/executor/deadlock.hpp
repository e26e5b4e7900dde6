// Says who waits for what when programs can go no further.
#pragma once

#include <span>
#include <string>

#include "sim/executor/gatherings.hpp"

namespace closim {

std::string describe_deadlock(std::span<const Team> teams, const Gatherings& gatherings);

}  // namespace closim
