// A sweep's results as rows, and their means over seeds.
#pragma once

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "sim/study/job_pace.hpp"
#include "sim/study/price_margin.hpp"
#include "sim/sweep/sweep_folder.hpp"

namespace closim::inline sweep {

struct SweepRow {
  std::vector<std::string> values;                 // by axis
  std::string error;                               // empty if it ran
  std::map<std::string, std::string> fields = {};  // by dotted name
  bool done = false;                               // its point has a file
  std::vector<JobPace> jobs = {};
};

struct SweepTable {
  std::vector<std::string> keys;
  std::vector<std::string> columns;  // the fields that any row has, in the results' order
  std::vector<SweepRow> rows;

  // Its rows count as failed until they are loaded.
  explicit SweepTable(const SweepPlan& plan);
  // Reads the points that are not done yet and now have a file.
  void load(const SweepFolder& folder) {
    load([&](std::uint32_t point) { return folder.load(point); });
  }
  void load(const std::function<std::optional<Json>(std::uint32_t point)>& find);

 private:
  std::map<std::string, std::pair<std::uint32_t, std::size_t>>
      first_seen_;  // each column's point, and its place there
};

// One combination of values, over its seeds.
struct SweepOutcome {
  std::vector<std::string> values;  // of the keys but the seed
  std::string error;                // if no seed ran
  std::uint32_t runs = 0;
  std::uint32_t gpus = 0;
  double oversubscription = 1;  // of all tiers together
  double cost_usd = 0;
  double power_w = 0;
  // Of the first job: a training step, or else the whole job. 0 if there is none.
  double time_s = 0;
  double step_tokens = 0;  // of the first job, if it trains
  double deviation_s = 0;
  double least_s = 0;
  double most_s = 0;
  std::vector<JobPace> jobs = {};
  // What points are ranked by. With one job it is `time_s`. With more, it is the first job's least time in
  // the sweep, times the most that any job takes here as a multiple of its own least time.
  double judged_s = 0;
  std::optional<double> goodput = {};
  Economics economics = {};
  std::string obstacle = {};   // why it cannot be built or run, if so
  bool on_frontier = false;    // it can run, and no other is as cheap and as fast, and better at one
  bool within_spread = false;  // it is not the fastest, and other seeds could make it so

  [[nodiscard]] bool can_run() const { return runs > 0 && obstacle.empty(); }
  // With failures, if they were simulated.
  [[nodiscard]] double effective_time_s() const { return judged_s / std::max(goodput.value_or(1), 1e-12); }
};

struct SweepSummary {
  std::vector<std::string> keys;
  std::string time_name;  // empty if there are no jobs
  std::vector<SweepOutcome> outcomes;
  bool several_jobs = false;
  TokenRanking by_token_cost = {};  // of the outcomes
  bool hashes_once = false;         // some point's routing hashes its flows, and it ran with one seed
};

SweepSummary summarize_sweep(const SweepTable& table);

}  // namespace closim::inline sweep
