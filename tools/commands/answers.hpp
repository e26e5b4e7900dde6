// What the searches, comparisons and sweeps work out, apart from any terminal. The command line, the explorer
// and Python call these.
#pragma once

#include <nlohmann/json.hpp>

#include "sim/compare/comparison.hpp"
#include "sim/design/design_search.hpp"
#include "sim/layout/layout_search.hpp"
#include "sim/sweep/sweep_runner.hpp"
#include "sim/sweep/sweep_table.hpp"

namespace closim::inline commands {

// How the scenario that a search has chosen starts.
constexpr std::string_view chosen_heading = "# Chosen by closim";

using OnProgress = std::function<void(std::string_view stage, double done)>;

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON library's destructor allocates
struct Answer {
  Json json = {};
  std::string text = {};
  Warnings warnings = {};
  std::string chosen_yaml = {};  // the scenario that a search chose, if it chose one
};

// `source` has a `design` section, and `given` was read from it.
struct DesignAnswer : Answer {
  DesignResult result;
  std::optional<Scenario> chosen = {};
};
DesignAnswer answer_design(ScenarioSource source, const Scenario& given, const OnProgress& on_progress);

// The text has the `shown` fastest layouts.
constexpr std::uint32_t usual_layouts_shown = 5;
Answer answer_layout(const LayoutSpace& space, std::uint32_t shown, const OnProgress& on_progress);

// Applies the settings to each source. A stored result is run again unless only its prices change.
std::vector<ScenarioSource> sources_to_compare(std::vector<ScenarioSource> sources,
                                               const std::vector<std::string>& settings);

// Takes the document's `sweep` block out of it, and adds these axes and so many seeds.
SweepPlan plan_sweep(Value& document, const std::vector<SweepAxis>& axes, std::optional<std::uint32_t> seeds);

// Runs these points on this machine. `memory` is for all that run at once; the default is half of it.
void run_sweep_here(const ScenarioSource& source, const SweepPlan& plan,
                    const std::vector<std::uint32_t>& points, const StorePoint& store,
                    std::optional<Bytes> memory, bool forced, const OnProgress& on_progress);

}  // namespace closim::inline commands
