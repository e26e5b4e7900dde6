#include "tools/commands/answers.hpp"

#include <fmt/format.h>

#include "base/format.hpp"
#include "base/machine.hpp"
#include "base/parallel.hpp"
#include "base/parse_units.hpp"
#include "base/yaml_writer.hpp"
#include "sim/scenario/simulation.hpp"
#include "sim/study/portable.hpp"
#include "tools/report/design_text.hpp"
#include "tools/report/layout_text.hpp"

namespace closim::inline commands {
namespace {

void add_head(const Value& document, Answer& answer) {
  Json json = json_head(document, answer.warnings);
  json.update(answer.json);
  answer.json = std::move(json);
}

}  // namespace

DesignAnswer answer_design(ScenarioSource source, const Scenario& given, const OnProgress& on_progress) {
  source.traces = std::make_shared<TraceCache>();
  DesignSpace space = list_designs(source, given, [&](double done) { on_progress("pricing", done); });
  const std::string stage = format_count(space.designs.size(), "design");
  DesignResult found = search_designs(std::move(space), [&](double done) { on_progress(stage, done); });
  DesignAnswer answer{{}, std::move(found)};
  const DesignResult& result = answer.result;
  answer.warnings = result.space.warnings;
  answer.text = design_report(result).text();
  answer.json = design_json(result);
  if (result.chosen) {
    // What is written is also read back, to show it with its defaults.
    const Design& chosen = result.space.designs[*result.chosen];
    ScenarioSource written = result.space.source.with(chosen.settings, "design");
    if (chosen.layout) written.document.remove({"layout"});
    const Scenario& scenario = answer.chosen.emplace(read_scenario(written));
    answer.warnings.add(check_scenario(scenario));
    answer.json["chosen"]["scenario"] = json_of(scenario.document);
    answer.chosen_yaml =
        fmt::format("{} design: {}\n{}", chosen_heading, design_label(chosen), write_yaml(written.document));
  }
  // The default search is no part of the scenario as it was given.
  Value document = given.document;
  if (source.document.find("design")->where.source == "design") document.remove({"design"});
  add_head(document, answer);
  return answer;
}

Answer answer_layout(const LayoutSpace& space, std::uint32_t shown, const OnProgress& on_progress) {
  const Cluster cluster(space.scenario());
  const LayoutResult result = search_layouts(space, cluster, {.on_progress = on_progress});
  Answer answer;
  answer.json = layout_json(space, result);
  answer.text = layout_text(space, result, shown);
  answer.warnings = space.scenario().warnings;
  answer.warnings.add(cluster.warnings());
  if (!result.layouts.empty()) {
    const Layout& best = result.layouts.front().layout;
    ScenarioSource chosen = space.source().with(space.settings_of(best), "layout");
    chosen.document.remove({"layout"});
    const Scenario scenario = read_scenario(chosen);
    place_jobs(cluster, scenario, answer.warnings);
    answer.json["chosen"]["scenario"] = json_of(scenario.document);
    resolve_as_read(chosen.document, scenario.document);
    answer.chosen_yaml = fmt::format("{} layout: {}\n{}", chosen_heading,
                                     layout_label(best, space.training().ranks), write_yaml(chosen.document));
  }
  add_head(space.source().document, answer);
  return answer;
}

std::vector<ScenarioSource> sources_to_compare(std::vector<ScenarioSource> sources,
                                               const std::vector<std::string>& settings) {
  if (sources.size() < 2)
    throw InputError({sources.empty() ? "compare" : sources[0].document.where.source},
                     "a comparison needs two or more; add another scenario or stored result");
  const bool only_prices = std::ranges::all_of(settings, [](const std::string& setting) {
    return find_name(setting.substr(0, setting.find_first_of(".=")), {"economics"}).has_value();
  });
  for (ScenarioSource& source : sources) {
    const auto stored = source.stored_result;
    source = source.with(settings, "--set");
    if (only_prices) source.stored_result = stored;
  }
  return sources;
}

SweepPlan plan_sweep(Value& document, const std::vector<SweepAxis>& axes,
                     std::optional<std::uint32_t> seeds) {
  const Value* const seed_value = document.find("seed");
  const std::uint64_t seed = seed_value != nullptr ? parse_count(seed_value->text, seed_value->where) : 1;
  SweepPlan plan;
  if (Value* const block = document.find("sweep"))
    plan = read_sweep(Section(*block, sweep_schema(), {}), seed);
  document.remove({"sweep"});
  for (const SweepAxis& axis : axes) plan.add(axis, {"--vary"});
  if (seeds) plan.add(seed_axis(seed, *seeds, {"--seeds"}), {"--seeds"});
  if (plan.axes.empty())
    throw InputError({"closim sweep"}, "there is nothing to vary; add --vary KEY=A,B,C, or a 'sweep' block");
  return plan;
}

void run_sweep_here(const ScenarioSource& source, const SweepPlan& plan,
                    const std::vector<std::uint32_t>& points, const StorePoint& store,
                    std::optional<Bytes> memory, bool forced, const OnProgress& on_progress) {
  const std::string stage = format_count(points.size(), "point");
  on_progress(stage, 0);
  run_points(source, plan, points, store, {thread_count(), memory.value_or(machine_memory() / 2), forced},
             [&](std::uint32_t done) { on_progress(stage, 1.0 * done / size32(points)); });
}

}  // namespace closim::inline commands
