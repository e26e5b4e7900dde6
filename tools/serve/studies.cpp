#include "tools/serve/studies.hpp"

#include <fmt/core.h>
#include <numeric>

#include "tools/pages/compare_page.hpp"
#include "tools/pages/sweep_page.hpp"
#include "tools/report/shell.hpp"

namespace closim::serve {
namespace {

constexpr std::uint32_t most_sweep_points = 256;
constexpr std::size_t most_compared = 8;

}  // namespace

Json sweep_draft(const StudyContext& context, const Json& body) {
  const Draft draft = Draft::from(body.at("draft"));
  ScenarioSource source = context.drafts.open(draft, context.cancel);
  source.traces = std::make_shared<TraceCache>();
  std::vector<SweepAxis> axes;
  std::string flags;
  for (const std::string& axis : body.at("vary").get<std::vector<std::string>>()) {
    axes.push_back(parse_axis(axis, {"--vary"}));
    flags += " --vary " + shell_word(axis);
  }
  const auto seeds = body.value("seeds", 1U);
  if (seeds > 1) flags += fmt::format(" --seeds {}", seeds);
  const SweepPlan plan = plan_sweep(source.document, axes, seeds > 1 ? std::optional(seeds) : std::nullopt);
  if (plan.points() > most_sweep_points)
    throw InputError(
        {"--vary"},
        fmt::format(
            "the explorer sweeps at most {} points, and this has {}; give fewer values, or use closim sweep",
            most_sweep_points, plan.points()));
  const SweepInputs inputs = find_inputs(source, plan);
  std::vector<std::uint32_t> points(plan.points());
  std::iota(points.begin(), points.end(), 0U);
  std::vector<std::optional<Json>> results(points.size());
  run_sweep_here(
      source, plan, points, [&](std::uint32_t point, const Json& result) { results[point] = result; }, {},
      context.forced, context.on_progress);
  SweepTable table(plan);
  table.load([&](std::uint32_t point) { return results[point]; });
  Json reply = context.drafts.command_for("sweep", draft, inputs.files, flags);
  reply["page"] = sweep_page(source.label(), summarize_sweep(table)).json();
  return reply;
}

Json compare_drafts(const StudyContext& context, const Json& body) {
  if (body.at("drafts").size() > most_compared)
    throw InputError({"closim serve"},
                     fmt::format("the explorer compares at most {} designs; remove some", most_compared));
  std::vector<ScenarioSource> sources;
  std::string command = "closim compare";
  for (const Json& json : body["drafts"]) {
    const Draft draft = Draft::from(json);
    sources.push_back(context.drafts.open(draft, context.cancel));
    command += ' ' + shell_word(draft.label());
  }
  return {{"page", compare_page(compare_scenarios(sources_to_compare(sources, {}), context.forced,
                                                  context.on_progress))
                       .json()},
          {"command", command},
          {"after_saving", true}};
}

}  // namespace closim::serve
