// Sets scenarios and stored results side by side. docs/compare.md defines the causes.
#pragma once

#include "sim/compare/compared_result.hpp"
#include "sim/study/ranking.hpp"
#include "sim/study/study.hpp"
#include "topology/plan/recabling.hpp"

namespace closim::inline compare {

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
