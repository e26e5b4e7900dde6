#include "sim/study/job_pace.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace closim::inline study {

std::vector<JobPace> paces_in(const Json& result) {
  std::vector<JobPace> paces;
  if (!result.contains("jobs")) return paces;
  for (const Json& job : result["jobs"]) {
    if (!job.is_object() || job.contains("background")) continue;
    const auto number = [&](const char* key, double fallback) {
      return job.contains(key) && job[key].is_number() ? std::max(job[key].get<double>(), 0.0) : fallback;
    };
    paces.push_back(
        {.name = job.contains("name") && job["name"].is_string() ? job["name"].get<std::string>() : "",
         .time_s = number("step_time_s", number("time_s", 0)),
         .slowdown = number("slowdown", 1),
         .tokens_per_s = number("tokens_per_s", 0)});
  }
  return paces;
}

const JobPace& worst_of(std::span<const JobPace> jobs) {
  return *std::ranges::max_element(jobs, {}, &JobPace::slowdown);
}

double hidden_slowdown(std::span<const JobPace> jobs) {
  double tokens = 0;
  double best_tokens = 0;
  for (const JobPace& job : jobs) {
    tokens += job.tokens_per_s;
    best_tokens += job.tokens_per_s * job.slowdown;
  }
  return best_tokens > 0 ? worst_of(jobs).slowdown * tokens / best_tokens : 1;
}

Lag worst_lag(std::span<const JobPace> jobs, std::span<const JobPace> others) {
  Lag worst;
  for (std::size_t job = 0; job < std::min(jobs.size(), others.size()); ++job) {
    const double factor = others[job].time_s > 0 ? jobs[job].time_s / others[job].time_s : 1;
    if (factor > worst.factor) worst = {jobs[job].name, factor};
  }
  return worst;
}

void keep_fastest(std::span<const JobPace> jobs, std::vector<JobPace>& fastest) {
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (job == fastest.size()) fastest.push_back(jobs[job]);
    fastest[job].time_s = std::min(fastest[job].time_s, jobs[job].time_s);
  }
}

}  // namespace closim::inline study
