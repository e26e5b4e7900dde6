// The page of a comparison.
#include "tools/pages/pages.hpp"

#include "tools/report/result_report.hpp"
#include "tools/report/study_reports.hpp"

namespace closim::inline pages {
namespace {

// A bar for each result that makes tokens, the cheapest first.
BarChart token_cost_chart(const Comparison& comparison) {
  BarChart chart{"What a token's cost is made of",
                 "US dollars for a million tokens",
                 "",
                 {"GPUs", "network", "electricity"}};
  if (comparison.counts_failures) chart.parts.emplace_back("failures");
  for (const std::size_t index : comparison.by_token_cost.order) {
    const ComparedResult& result = comparison.results[index];
    const double usd = comparison.value(index, Measure::token_cost).value();
    const double healthy_usd = result.healthy.usd_per_million_tokens().value();
    const auto part = [&](double cost) { return healthy_usd * result.healthy.share(cost); };
    BarChart::Bar bar{fmt::format("{}: {}", result.name, format_token_cost(usd)),
                      {part(result.healthy.gpus_usd), part(result.healthy.fabric_usd),
                       part(result.healthy.energy_usd), std::max(usd - healthy_usd, 0.0)},
                      {}};
    bar.values.resize(chart.parts.size());
    std::ranges::transform(bar.values, std::back_inserter(bar.texts), format_token_cost);
    chart.bars.push_back(std::move(bar));
  }
  return chart;
}

}  // namespace

Page compare_page(const Comparison& comparison) {
  Report report = compare_report(comparison);
  report.about(Report::Topic::fabric);
  std::vector<std::string> names;
  for (const ComparedResult& result : comparison.results)
    report.heading("The bill of " + names.emplace_back(result.name)).table(bill_table(result.bill));
  Page page("Comparing " + prose_list(names, "and"), compare_answer(comparison));
  for (const ComparedResult& result : comparison.results)
    page.add_subject(result.name + ": " + scenario_summary(field_at(*result.json, "scenario")));
  page.add(report);
  page.add(Report::Topic::summary, json_of(token_cost_chart(comparison)));
  page.add(comparison.warnings);
  return page;
}

}  // namespace closim::inline pages
