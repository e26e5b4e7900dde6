// Short ways to write and run scenarios. The cases' defaults are one GPU and one 400 Gb/s NIC in each host,
// transport ideal and routing spray.
#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "sim/scenario/simulation.hpp"
#include "workloads/training/training_job.hpp"

namespace closim::tests {

constexpr double line_rate = 50e9;  // bytes a second
constexpr double gibibyte = 1U << 30U;

using Settings = std::vector<std::string>;  // as --set takes them

// `fabric` is the inside of a flow mapping, and `jobs` the inside of a flow list.
std::string simple(const std::string& fabric, const std::string& jobs = "");
std::string collective(const std::string& op, const std::string& size, const std::string& more = "");

// `yaml` may also be a path, or the name of a built-in example.
Scenario read(const std::string& yaml, const Settings& settings = {});
Result size(const std::string& yaml, const Settings& settings = {});
// Those that its kind adds to the JSON.
Json own_fields(const JobResult& job);
Result run(const std::string& yaml, const Settings& settings = {});
// The last scenario that was read, with its settings, for the message of a property that fails.
std::string& last_scenario();
// Of a run with its remedies.
Result what_if(const std::string& yaml, const Settings& settings = {});
// Of the first job.
double seconds(const std::string& yaml, const Settings& settings = {});

struct Recording {
  struct Flow {
    std::uint32_t source;
    std::uint32_t destination;
    std::int64_t bytes;
    double start;
    double finish;
    std::vector<LinkId> links;
  };
  Result result;
  std::vector<Flow> flows;
  std::vector<LinkLoad> links;
};
Recording record(const std::string& yaml, const Settings& settings = {});

}  // namespace closim::tests
