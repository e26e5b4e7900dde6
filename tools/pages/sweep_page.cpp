// The page of a sweep.
#include "tools/pages/pages.hpp"

#include "base/format.hpp"
#include "sim/study/plain_words.hpp"
#include "tools/report/result_report.hpp"
#include "tools/report/study_reports.hpp"

namespace closim::inline pages {
namespace {

std::optional<double> plain_number(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return *end == '\0' && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

// One key runs along the charts, and each combination of the others is a series.
class SweepCharts {
 public:
  explicit SweepCharts(const SweepSummary& summary) : summary_(summary) {
    const auto sets_ratio = [](const std::string& key) {
      return key.starts_with("fabric.oversubscription") ||
             (key.starts_with("fabric.levels.") && key.ends_with(".up"));
    };
    const auto ratio_key = std::ranges::find_if(summary.keys, sets_ratio);
    by_ratio_ = ratio_key != summary.keys.end();
    key_ = by_ratio_ ? static_cast<std::size_t>(ratio_key - summary.keys.begin()) : 0;
    if (by_ratio_ || std::ranges::all_of(summary.outcomes, [this](const SweepOutcome& outcome) {
          return plain_number(outcome.values[key_]).has_value();
        }))
      return;
    for (const SweepOutcome& outcome : summary.outcomes) {
      if (std::ranges::count(categories_, outcome.values[key_]) == 0)
        categories_.push_back(outcome.values[key_]);
    }
  }

  // The frontier comes first.
  [[nodiscard]] std::vector<Chart> charts() const {
    const double longest = std::ranges::max(summary_.outcomes, {}, &SweepOutcome::judged_s).judged_s;
    const std::string time_name =
        summary_.has_tenants
            ? "95th percentile of slowdown"
            : summary_.time_name + (summary_.several_jobs ? ", scaled by the worst job" : "");
    const bool has_goodput =
        std::ranges::max(summary_.outcomes, {}, &SweepOutcome::goodput).goodput.has_value();
    const AxisUnit unit = summary_.has_tenants ? AxisUnit::of_slowdown() : AxisUnit::of_time(longest);
    const AxisUnit dollars =
        AxisUnit::of_cost(std::ranges::max(summary_.outcomes, {}, &SweepOutcome::cost_usd).cost_usd);
    const AxisUnit watts =
        AxisUnit::of_power(std::ranges::max(summary_.outcomes, {}, &SweepOutcome::power_w).power_w);
    const auto cost = [&](const SweepOutcome& outcome) { return outcome.cost_usd * dollars.factor; };
    const std::string cost_title = dollars.title("Network cost");
    std::vector<Chart> charts;
    if (longest > 0) {
      const auto effective = [&](const SweepOutcome& outcome) {
        return effective_time_s(outcome) * unit.factor;
      };
      Chart& trade = charts.emplace_back(
          Chart{"Cost against time: no point is both cheaper and faster than the dashed frontier", cost_title,
                unit.title(time_name + (has_goodput ? " over goodput" : "")),
                series(cost, effective, unit.factor)});
      trade.from_zero = false;
      trade.wide = true;
      for (ChartSeries& one : trade.series) one.joined = false;
      for (const SweepOutcome& outcome : summary_.outcomes) {
        if (outcome.on_frontier) trade.frontier.push_back({cost(outcome), effective(outcome), {}});
      }
      charts.push_back(along_key(
          "How long the work takes", unit.title(time_name),
          [&](const SweepOutcome& outcome) { return outcome.judged_s * unit.factor; }, unit.factor));
    }
    if (summary_.has_service) add_service_charts(charts);
    charts.push_back(along_key("What the network costs", cost_title, cost));
    charts.push_back(along_key("What the network draws", watts.title("Network power"),
                               [&](const SweepOutcome& outcome) { return outcome.power_w * watts.factor; }));
    charts.push_back(along_key("What failures leave", "Goodput (%)", [](const SweepOutcome& outcome) {
      return 100 * outcome.goodput.value_or(NAN);
    }));
    charts.push_back(along_key("What a million tokens cost", "US dollars", [](const SweepOutcome& outcome) {
      return outcome.economics.usd_per_million_tokens().value_or(NAN);
    }));
    charts.back().from_zero = false;
    charts.push_back(
        along_key("What a delivered GPU-hour costs", "US dollars", [](const SweepOutcome& outcome) {
          return outcome.tenants ? outcome.tenants->usd_per_gpu_hour : NAN;
        }));
    charts.back().from_zero = false;
    return charts;
  }

 private:
  using Measure = std::function<double(const SweepOutcome&)>;

  void add_service_charts(std::vector<Chart>& charts) const {
    for (const auto& [title, member] : {std::pair("The wait for the first token", &ServiceLevel::ttft),
                                        {"The wait for each later token", &ServiceLevel::tpot}}) {
      charts.push_back(
          along_key(title, "99th percentile (ms)", [times = member](const SweepOutcome& outcome) {
            return outcome.service ? 1e3 * (*outcome.service.*times).p99_s : NAN;
          }));
    }
    charts.push_back(along_key("Requests within the limits", "Share (%)", [](const SweepOutcome& outcome) {
      return outcome.service && outcome.service->limits ? 100 * outcome.service->within_limits : NAN;
    }));
  }

  [[nodiscard]] Chart along_key(std::string title, std::string y_title, const Measure& y,
                                double spread_scale = 0) const {
    const auto x = [this](const SweepOutcome& outcome) {
      if (by_ratio_) return outcome.oversubscription;
      if (categories_.empty()) return plain_number(outcome.values[key_]).value();
      return static_cast<double>(std::ranges::find(categories_, outcome.values[key_]) - categories_.begin());
    };
    return {std::move(title),
            by_ratio_ ? "Oversubscription (links down for each link up)" : plain_key(summary_.keys[key_]),
            std::move(y_title), series(x, y, spread_scale), categories_};
  }

  [[nodiscard]] std::vector<ChartSeries> series(const Measure& x, const Measure& y,
                                                double spread_scale) const {
    std::vector<ChartSeries> all;
    std::map<std::string, std::size_t> places;
    for (const SweepOutcome& outcome : summary_.outcomes) {
      if (!outcome.can_run()) continue;
      const auto [place, is_new] = places.try_emplace(outcome_label(outcome, key_), all.size());
      if (is_new) all.push_back({place->first, {}, categories_.empty()});
      if (std::isnan(y(outcome))) continue;
      const std::string text =
          fmt::format("{}\n{}, {}, {}{}", outcome_label(outcome), format_ratio(outcome.oversubscription),
                      format_dollars(outcome.cost_usd), format_power(outcome.power_w),
                      outcome.judged_s > 0 ? ", " + judged_text(outcome) : "");
      all[place->second].points.push_back(
          {x(outcome), y(outcome), text, outcome.seeds.deviation * spread_scale, outcome.settings});
    }
    return all;
  }

  const SweepSummary& summary_;
  std::size_t key_ = 0;
  bool by_ratio_ = false;
  std::vector<std::string> categories_;
};

// With more outcomes than `most_outcomes`, it shows only the first of the frontier.
Page page_of(const std::string& name, const SweepSummary& summary, std::size_t most_outcomes) {
  SweepSummary shown = summary;
  const bool thinned = shown.outcomes.size() > most_outcomes;
  if (thinned)
    std::erase_if(shown.outcomes, [](const SweepOutcome& outcome) { return !outcome.on_frontier; });
  shown.outcomes.resize(std::min(shown.outcomes.size(), most_outcomes));
  Page page("Sweep of " + name, sweep_answer(summary));
  if (!shown.keys.empty() && !shown.outcomes.empty()) {
    for (const Chart& chart : SweepCharts(shown).charts()) page.add(Report::Topic::summary, json_of(chart));
  }
  page.add(Report()
               .line(std::ranges::any_of(shown.outcomes,
                                         [](const Outcome& each) { return each.seeds.deviation > 0; })
                         ? "An error bar is one standard deviation over the seeds."
                         : "")
               .line(thinned ? "Only points of the frontier are shown; results.csv has every point." : "")
               .table(outcome_table(shown, most_outcomes)));
  return page;
}

}  // namespace

Page sweep_page(const std::string& name, const SweepSummary& summary) {
  constexpr std::size_t most_bytes = 4'000'000;
  for (std::size_t most_outcomes = 1000;; most_outcomes /= 2) {
    Page page = page_of(name, summary, most_outcomes);
    if (most_outcomes == 0 || json_text(page.json(), -1).size() <= most_bytes) return page;
  }
}

}  // namespace closim::inline pages
