// How each job fares on one candidate of a study, so that the job that suffers most can decide.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "sim/analysis/result_json.hpp"

namespace closim::inline study {

struct JobPace {
  std::string name;
  double time_s = 0;  // of a step, if it trains
  double slowdown = 1;
  double tokens_per_s = 0;
};

// Of the jobs in a result, but for background load.
std::vector<JobPace> paces_in(const Json& result);

// The first of those with the largest slowdown. There must be one.
const JobPace& worst_of(std::span<const JobPace> jobs);

// The worst slowdown over that of the tokens. Above 1, a job pays for something that the cost of a token does
// not show.
double hidden_slowdown(std::span<const JobPace> jobs);

// The job whose time is the largest multiple of its time in `others`, and that multiple.
struct Lag {
  std::string job;
  double factor = 0;
};
Lag worst_lag(std::span<const JobPace> jobs, std::span<const JobPace> others);

// Lowers each job's time in `fastest` to its time in `jobs`.
void keep_fastest(std::span<const JobPace> jobs, std::vector<JobPace>& fastest);

}  // namespace closim::inline study
