// Ranks published layouts among those that closim's search finds.

#include "base/format.hpp"
#include "tools/report/study_reports.hpp"
#include "tools/validate/steps.hpp"
#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

std::string layout_row(const PublishedStep& step) {
  const ScenarioSource source{step.document, {}, "step"};
  const LayoutSpace every_key(source.with({"layout.free=all"}, "validation"));
  const Cluster cluster(every_key.scenario());
  Study study;
  const LayoutResult free = search_layouts(every_key, cluster, {}, study);
  const double published_s = free.given.value().step_time_s;

  std::vector<std::string> settings = {"layout.free=[tp, cp, pp, ep, expert_tp]"};
  const Layout& published = every_key.given().value();
  for (auto index = static_cast<std::size_t>(LayoutKey::virtual_stages); index < published.size(); ++index) {
    const auto key = static_cast<LayoutKey>(index);
    if (const std::string value = layout_value_text(key, published[key]); !value.empty())
      settings.push_back(fmt::format("layout.{}={}", layout_key_names.at(index), value));
  }
  const LayoutResult sizes = search_layouts(LayoutSpace(source.with(settings, "validation")), cluster,
                                            {.step_time_s = published_s, .finds_all = true}, study);
  const auto faster = static_cast<std::uint64_t>(std::ranges::count_if(
      sizes.layouts, [&](const TimedLayout& timed) { return timed.time_s < published_s; }));
  const auto best_of = [&](const LayoutResult& result) {
    const TimedLayout& best = result.layouts.at(0);
    return fmt::format("{}: {}", layout_label(best.layout, step.spec.ranks),
                       signed_percent(best.time_s / published_s - 1));
  };
  const LayoutCounts& counts = sizes.counts;
  return fmt::format("| {} {} | {} | {} of {} | {} | {} |\n", step.source, step.name,
                     layout_label(published, step.spec.ranks),
                     counts.left > 0 ? fmt::format("{} to {}", faster + 1, faster + 1 + counts.left)
                                     : std::to_string(faster + 1),
                     format_count(counts.simulated + counts.too_large + counts.compute_bound +
                                  counts.pipeline_bound + counts.left),
                     best_of(sizes), best_of(free));
}

}  // namespace

std::string layouts_table() {
  std::string table =
      "| Run | Published layout | Its rank among sizes | The best sizes | The best found with every key free "
      "|\n|---|---|---|---|---|\n";
  for (const PublishedStep& step : published_steps()) {
    if ((step.source == "Meta Llama 3" && step.name == "405B" && step.spec.ranks == 16'384) ||
        step.name == "V3 on eight planes")
      table += layout_row(step);
  }
  return table;
}

}  // namespace closim::validate
