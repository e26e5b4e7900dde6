// What a reader must know before any figure of a result.
#pragma once

#include <string>

#include "sim/analysis/result.hpp"

namespace closim::inline report {

// Without its full stop.
std::string first_sentence(std::string_view text);

// That it cannot run, that the jobs lack room, and which of several suffers most. Empty if none of that
// holds.
std::string headline(const Result& result);

// At most `most` of the jobs: the one that suffers most, and then the others in their order.
std::vector<const JobResult*> jobs_worst_first(const Result& result, std::size_t most);

}  // namespace closim::inline report
