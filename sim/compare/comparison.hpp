// Sets scenarios and stored results side by side. docs/reference/results.md defines the causes.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/study/ranking.hpp"
#include "sim/study/study.hpp"
#include "topology/plan/recabling.hpp"

namespace closim::inline compare {

// The named parts of one figure, which add up to it.
struct Breakdown : std::vector<std::pair<std::string, double>> {
  void add(const std::string& name, double amount);
  [[nodiscard]] double total() const;
  [[nodiscard]] double amount_of(const std::string& name) const;  // 0 if there is none
};

// What a comparison sets side by side.
enum class Measure : std::uint8_t { network_cost, total_cost, power, time, lost_time, goodput, token_cost };
constexpr std::array<std::string_view, 7> measure_names = {
    "network_cost_usd", "total_usd", "power_w", "time_s", "lost_s", "goodput", "usd_per_million_tokens"};

struct ComparedResult : Outcome {
  // `prices` take the place of the result's own. Throws an InputError at `where` if the JSON is no result of
  // run, size or goodput.
  ComparedResult(std::string label, Json result, const EconomicsSpec& prices, const Location& where);

  [[nodiscard]] bool has(Measure measure) const { return measures.contains(measure); }

  std::string name;
  std::shared_ptr<const Json> json;
  std::vector<std::pair<std::string, std::string>> description;  // such as {"Planes", "8"}
  Bill bill;
  std::map<Measure, Breakdown> measures;  // those that it has, but the cost of a token
  Economics healthy;                      // without failures
  double tokens_per_s_after_failures = 0;
  double goodput_error = 0;       // the standard error over its seeds, as a share of it
  double parameters = 0;          // of the model that its first training job trains
  std::uint32_t added_hosts = 0;  // for spares
  bool trains = false;            // its time is a step's
  bool serves = false;

 private:
  void read_fabric(const Result& result);
  void read_jobs(const Result& result);
  void read_goodput(const Goodput& stored);
};

struct Comparison {
  std::vector<ComparedResult> results;  // the first is the baseline
  // By result: what would turn its fabric into the last one. It is unknown if either cannot be built again.
  std::vector<std::optional<CableChanges>> cables = {};
  bool counts_failures = false;  // every result that trains has a goodput
  // Of closim, which made the results. If they differ, so may the models, and the results are not ranked.
  std::set<std::string> versions = {};
  TokenRanking by_token_cost = {};
  Warnings warnings = {};

  [[nodiscard]] std::optional<double> value(std::size_t result, Measure measure) const;
  // A result's value less the baseline's, by cause. It is empty unless both have the measure.
  [[nodiscard]] Breakdown gap(std::size_t result, Measure measure) const;
  // These two need a runner-up. The margin is the share by which the winner's tokens are cheaper.
  [[nodiscard]] double margin() const;
  // Whether that is under two standard errors of their goodputs.
  [[nodiscard]] bool margin_is_within_spread() const;
};

// A source that keeps its stored result is not run again. There is no comparison if the study leaves any to
// other shards.
std::optional<Comparison> compare_scenarios(const std::vector<ScenarioSource>& sources, Study& study);

}  // namespace closim::inline compare
