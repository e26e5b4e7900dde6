// Traffic jobs: independent messages, from a pattern or a file.
#pragma once

#include "workloads/program/work.hpp"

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
  bool rounds = false;
};

JobKind traffic_kind();
JobKind one_sided_kind();

bool is_connection_matrix(std::string_view text);
// Fills the messages and triggers of `spec`, whose file it is.
void read_connection_matrix(std::string_view text, std::uint32_t most_ranks, Time start_unit,
                            TrafficSpec& spec);

// Ranks must lie below `ranks`.
std::vector<Message> read_traffic_csv(std::string_view text, const std::filesystem::path& path,
                                      std::uint32_t ranks, Warnings& warnings);

}  // namespace closim::inline traffic
