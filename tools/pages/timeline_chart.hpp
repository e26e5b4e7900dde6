// What some ranks of a job do, and when.
#pragma once

#include "tools/pages/page.hpp"

namespace closim::inline pages {

// Ranks of each job that its timeline shows.
constexpr std::uint32_t ranks_on_page = 16;

// Null if the job has no timeline. Times count from `start`.
Json timeline_json(const JobResult& job, Time start);

}  // namespace closim::inline pages
