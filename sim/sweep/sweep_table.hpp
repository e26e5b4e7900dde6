// A sweep's results as rows, and their means over seeds.
#pragma once

#include "base/json.hpp"
#include "sim/scenario/sweep_plan.hpp"
#include "sim/study/ranking.hpp"

namespace closim::inline sweep {

struct SweepOutcome : Outcome {
  std::vector<std::string> values = {};  // by key
  std::vector<std::string> labels = {};  // by key: its value in plain words, or the name of an option
  double oversubscription = 1;           // of all tiers together
  bool trains = false;                   // its first job does
  bool serves = false;
  bool on_frontier = false;    // it can run, and no other is as cheap and as fast, and better at one
  bool within_spread = false;  // it is not the fastest, and other seeds could make it so
};

// With failures, if they were simulated.
inline double effective_time_s(const Outcome& outcome) {
  return outcome.judged_s / std::max(outcome.goodput.value_or(1), 1e-12);
}

// One point.
struct SweepRow : SweepOutcome {
  std::map<std::string, std::string> fields = {};  // by dotted name
  bool done = false;
};

struct SweepTable {
  // Its rows count as failed until they are added.
  explicit SweepTable(const SweepPlan& plan);

  // A result, or an object with the `error` that the point ended in. A damaged result is not taken.
  void add(std::uint32_t point, const Json& result);
  // The fields that any row has, in the results' order.
  [[nodiscard]] std::vector<std::string> columns() const;

  std::vector<std::string> keys;
  std::vector<SweepRow> rows;

 private:
  std::map<std::string, std::pair<std::uint32_t, std::size_t>>
      first_seen_;  // each column's point, and its place there
};

struct SweepSummary {
  std::vector<std::string> keys;            // but the seed
  std::string time_name;                    // empty if there are no jobs
  std::vector<SweepOutcome> outcomes = {};  // each over its seeds, with an error only if none of them ran
  bool several_jobs = false;
  bool has_tenants = false;
  bool has_service = false;
  TokenRanking by_token_cost = {};  // of the outcomes
  bool hashes_once = false;         // some point's routing hashes its flows, and it ran with one seed
};

SweepSummary summarize_sweep(const SweepTable& table);

}  // namespace closim::inline sweep
