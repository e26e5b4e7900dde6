// Traffic jobs: independent messages, from a pattern or a file.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "base/section.hpp"
#include "workloads/program/job_context.hpp"
#include "workloads/program/program.hpp"

namespace closim::inline traffic {

enum class Pattern : std::uint8_t { permutation, shift, incast, poisson };

struct Message {
  std::uint32_t source;
  std::uint32_t destination;
  Bytes size;
  Time start;
};

// As htsim's triggers: a waiter starts once enough signalers have ended. Messages are indices into `listed`.
struct Trigger {
  struct Waiter {
    std::uint32_t message;
    std::uint32_t signals;  // how many signalers must end first
  };
  std::vector<std::uint32_t> signalers;
  std::vector<Waiter> waiters;
};

struct TrafficSpec {
  std::uint32_t ranks = 0;
  std::optional<Pattern> pattern;
  Bytes size;
  double spread = 1;
  std::uint32_t distance = 0;
  double load = 0;
  std::uint32_t flows_per_rank = 0;
  std::filesystem::path file;
  std::vector<Message> listed;  // the file's messages
  std::vector<Trigger> triggers;
  bool repeat = false;
};

const Schema& traffic_schema();
// `offered` is the number of ranks if the job states none.
TrafficSpec read_traffic(Section traffic, std::uint32_t offered, Warnings& warnings);
Workload build_workload(const TrafficSpec& spec, const JobContext& context);

}  // namespace closim::inline traffic
