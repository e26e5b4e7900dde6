// A comparison, as a report and as JSON.
#include "base/format.hpp"
#include "tools/report/result_report.hpp"
#include "tools/report/study_reports.hpp"

namespace closim::inline report {
namespace {

struct MeasureStyle {
  Measure measure;
  std::string_view title;
  std::string (*format)(double);
};

constexpr auto measure_styles = std::to_array<MeasureStyle>({
    {Measure::network_cost, "Network cost", format_dollars},
    {Measure::total_cost, "Total cost", format_dollars},
    {Measure::power, "Power, with hosts", format_power},
    {Measure::time, "Step time", format_seconds},
    {Measure::lost_time, "Of it, lost in the fabric", format_seconds},
    {Measure::goodput, "Goodput", [](double share) { return fmt::format("{:.2f}%", 100 * share); }},
    {Measure::token_cost, "A million tokens", format_token_cost},
});

std::string title_of(const MeasureStyle& style, const Comparison& comparison) {
  const bool all_train = std::ranges::all_of(comparison.results, [](const ComparedResult& result) {
    return result.trains || !result.has(Measure::time);
  });
  if (style.measure != Measure::time || all_train) return std::string(style.title);
  return std::ranges::all_of(comparison.results, &ComparedResult::serves) ? "Request time" : "Job time";
}

// A cause is left out if it is under this share of the baseline's figure.
constexpr double least_share_shown = 5e-5;

std::string signed_amount(const MeasureStyle& style, double amount) {
  return (amount < 0 ? '-' : '+') + style.format(std::abs(amount));
}

// Adds a row with a cell for each result from `first` on, unless all of those are empty.
void add_row(Cells& cells, std::string title, std::size_t first, std::size_t results,
             const std::function<std::string(std::size_t)>& cell_of) {
  std::vector<std::string> row = {std::move(title)};
  for (std::size_t result = first; result < results; ++result) row.push_back(cell_of(result));
  if (std::any_of(row.begin() + 1, row.end(), [](const std::string& cell) { return !cell.empty(); }))
    cells.push_back(row);
}

std::string cause_title(const std::string& cause, Measure measure) {
  if (cause == "gpus") return "GPUs";
  return measure == Measure::time && find_name(cause, {purpose_names.begin(), purpose_names.end()})
             ? cause + " traffic"
             : cause;
}

// Of those that can run and have the measure.
const ComparedResult* least_in(const Comparison& comparison, Measure measure, double Outcome::*figure) {
  const ComparedResult* least = nullptr;
  for (const ComparedResult& result : comparison.results) {
    if (result.has(measure) && result.can_run() && (least == nullptr || result.*figure < least->*figure))
      least = &result;
  }
  return least;
}

bool do_same_work(const Comparison& comparison) {
  std::set<std::map<std::string, Json>> kinds_of_work;
  for (const ComparedResult& result : comparison.results) {
    if (!result.has(Measure::time)) continue;
    const Json keys = result.json->value(Json::json_pointer("/scenario/jobs/0"), Json::object()).flatten();
    std::map<std::string, Json> work;
    for (const auto& [path, value] : keys.items()) {
      if (sets_work(path, '/')) work[path] = value;
    }
    kinds_of_work.insert(work);
  }
  return kinds_of_work.size() < 2;
}

std::string answer_without_tokens(const Comparison& comparison) {
  const ComparedResult* const cheapest = least_in(comparison, Measure::network_cost, &Outcome::cost_usd);
  if (cheapest == nullptr) return "None can be built and run.";
  const ComparedResult* const fastest = least_in(comparison, Measure::time, &Outcome::judged_s);
  return fmt::format(
      "The cheapest network is that of {}, at {}.{}", cheapest->name, format_dollars(cheapest->cost_usd),
      !do_same_work(comparison) ? " They do different work, so their times do not compare."
      : fastest != nullptr
          ? fmt::format(" The fastest is {}, at {}.", fastest->name, format_seconds(fastest->time_s))
          : "");
}

std::string worst_job_answer(const Comparison& comparison) {
  std::vector<std::string> parts;
  for (const ComparedResult& result : comparison.results) {
    if (result.jobs.size() < 2) continue;
    const JobPace& worst = worst_of(result.jobs);
    parts.push_back(fmt::format("{} on {} ({:.2f}x)", worst.name, result.name, worst.slowdown));
  }
  return parts.empty() ? "" : fmt::format("The job that is slowed most is {}. ", prose_list(parts, "and"));
}

std::string recommendation(const Comparison& comparison) {
  const std::vector<std::size_t>& order = comparison.by_token_cost.order;
  const ComparedResult& winner = comparison.results[order[0]];
  const ComparedResult& second = comparison.results[order[1]];
  const std::string cost = token_cost_cell(winner.economics);
  if (comparison.margin() == 0)
    return fmt::format("{} and {} tie, at {} for a million tokens.", winner.name, second.name, cost);
  return fmt::format("Choose {}. A million tokens cost {} on it{}, which is {:.2f}% {} than on {}.{}{} {}",
                     winner.name, cost, comparison.counts_failures ? " after failures" : "",
                     100 * std::abs(comparison.margin()), comparison.margin() > 0 ? "less" : "more",
                     second.name,
                     comparison.margin_is_within_spread()
                         ? " That is within the spread of the failures' seeds, so run more of them."
                         : "",
                     (winner.hashes_flows || second.hashes_flows) && are_close(1, 1 - comparison.margin())
                         ? " ECMP's hashes follow the seed, so try another seed too."
                         : "",
                     price_margins_text(comparison.by_token_cost,
                                        [&](std::size_t result) { return comparison.results[result].name; }));
}

// The best first.
NamedOutcomes results_with_limits(const Comparison& comparison) {
  NamedOutcomes found;
  for (const ComparedResult& result : comparison.results) {
    if (result.has_limits() && result.can_run() && comparison.versions.size() == 1)
      found.emplace_back(result.name, &result);
  }
  std::ranges::stable_sort(found, {}, [](const auto& each) { return rank_by_limits(*each.second); });
  return found;
}

Json cable_changes_json(const std::optional<CableChanges>& changes) {
  return changes ? Json{{"kept", changes->kept},
                        {"moved", changes->moved},
                        {"added", changes->added},
                        {"removed", changes->removed}}
                 : Json();
}

}  // namespace

std::string compare_answer(const Comparison& comparison) {
  if (comparison.versions.size() > 1)
    return "None is chosen, because these results come from different releases of closim, whose models and "
           "prices differ.";
  std::string text = worst_job_answer(comparison);
  const NamedOutcomes with_limits = results_with_limits(comparison);
  text += with_limits.size() > 1                      ? limits_choice(with_limits)
          : comparison.by_token_cost.order.size() > 1 ? recommendation(comparison)
                                                      : answer_without_tokens(comparison);
  for (const ComparedResult& result : comparison.results) {
    if (!result.obstacle.empty())
      text += fmt::format(" That leaves out {}, which cannot run. {}", result.name, result.obstacle);
  }
  return text;
}

namespace {

Cells side_by_side_cells(const Comparison& comparison) {
  const std::vector<ComparedResult>& results = comparison.results;
  Cells cells;
  add_row(cells, "", 0, results.size(), [&](std::size_t result) { return results[result].name; });
  // Only one that trains describes its layout too.
  const ComparedResult& fullest = *std::ranges::max_element(
      results, {}, [](const ComparedResult& result) { return result.description.size(); });
  for (std::size_t row = 0; row < fullest.description.size(); ++row)
    add_row(cells, fullest.description[row].first, 0, results.size(), [&](std::size_t result) {
      return row < results[result].description.size() ? results[result].description[row].second : "";
    });
  for (const MeasureStyle& style : measure_styles) {
    add_row(cells, title_of(style, comparison), 0, results.size(), [&](std::size_t result) {
      const std::optional<double> value = comparison.value(result, style.measure);
      return value ? style.format(*value) : "";
    });
  }
  add_row(cells, "Worst slowdown", 0, results.size(),
          [&](std::size_t result) { return worst_job_cell(results[result].jobs); });
  for (std::size_t row = 0; row < tenant_headings().size(); ++row)
    add_row(cells, tenant_headings()[row], 0, results.size(),
            [&](std::size_t result) { return tenant_cells(results[result].tenants)[row]; });
  for (std::size_t row = 0; row < service_headings().size(); ++row)
    add_row(cells, service_headings()[row], 0, results.size(),
            [&](std::size_t result) { return service_cells(results[result].service)[row]; });
  return cells;
}

Cells gap_cells(const Comparison& comparison) {
  const std::size_t count = comparison.results.size();
  Cells cells;
  add_row(cells, "", 1, count, [&](std::size_t result) { return comparison.results[result].name; });
  for (const MeasureStyle& style : measure_styles) {
    std::vector<Breakdown> gaps;
    Breakdown every_cause;
    for (std::size_t result = 0; result < count; ++result) {
      for (const auto& [cause, amount] : gaps.emplace_back(comparison.gap(result, style.measure)))
        every_cause.add(cause, 0);
    }
    const double least = least_share_shown * std::abs(comparison.value(0, style.measure).value_or(0));
    Cells causes;
    for (const auto& cause : every_cause) {
      add_row(causes, "  " + cause_title(cause.first, style.measure), 1, count, [&](std::size_t result) {
        const double amount = gaps[result].amount_of(cause.first);
        return std::abs(amount) > std::max(least, 1e-9) ? signed_amount(style, amount) : "";
      });
    }
    if (causes.empty()) continue;
    add_row(cells, title_of(style, comparison), 1, count, [&](std::size_t result) {
      return gaps[result].empty() ? "" : signed_amount(style, gaps[result].total());
    });
    cells.insert(cells.end(), causes.begin(), causes.end());
  }
  return cells.size() > 1 ? cells : Cells();
}

Cells recabling_cells(const Comparison& comparison) {
  Cells cells = {{"From", "Kept", "Moved", "Added", "Removed"}};
  for (std::size_t result = 0; result < comparison.results.size(); ++result) {
    if (const std::optional<CableChanges>& changes = comparison.cables[result])
      cells.push_back({comparison.results[result].name, format_count(changes->kept),
                       format_count(changes->moved), format_count(changes->added),
                       format_count(changes->removed)});
  }
  return cells.size() > 1 ? cells : Cells();
}

std::string gaps_title(const Comparison& comparison) {
  return fmt::format("The gaps to {}, by cause", comparison.results.front().name);
}

std::string recabling_title(const Comparison& comparison) {
  return fmt::format("The cables, in a change to {}", comparison.results.back().name);
}

std::string compare_method(const Comparison& comparison) {
  return std::string(
             "The total cost is that of the GPUs, the network and electricity over the cluster's life. "
             "Prices are indicative.") +
         (comparison.counts_failures || comparison.by_token_cost.order.empty()
              ? ""
              : " No failures are counted; 'operations' adds them.");
}

}  // namespace

Report compare_report(const Comparison& comparison) {
  Report report;
  const auto add = [&](std::string title, const Cells& cells) {
    if (!cells.empty())
      report.heading(std::move(title))
          .table(Table('l' + std::string(cells[0].size() - 1, 'r'), cells))
          .blank_line();
  };
  report.terminal_text(wrap(compare_answer(comparison), "")).blank_line();
  add("What differs", difference_cells(comparison));
  add("Side by side", side_by_side_cells(comparison));
  add(gaps_title(comparison), gap_cells(comparison));
  add(recabling_title(comparison), recabling_cells(comparison));
  return report.paragraph(compare_method(comparison), "");
}

Json compare_json(const Comparison& comparison) {
  const std::vector<std::size_t>& order = comparison.by_token_cost.order;
  Json json = json_head({}, comparison.warnings);
  json.erase("scenario");
  json["chosen"] = order.empty() ? Json() : Json(order[0]);
  if (const NamedOutcomes ranked = results_with_limits(comparison); ranked.size() > 1)
    json["chosen"] = std::ranges::find(comparison.results, ranked[0].first, &ComparedResult::name) -
                     comparison.results.begin();
  if (order.size() > 1)
    json.update(
        Json{{"margin", comparison.margin()}, {"within_spread", comparison.margin_is_within_spread()}});
  json["price_margins"] = price_margins_json(comparison.by_token_cost);
  json["cables"] = cable_changes_json(comparison.cables.front());
  for (std::size_t result = 0; result < comparison.results.size(); ++result) {
    Json& own = json["results"].emplace_back(Json{{"name", comparison.results[result].name},
                                                  {"gaps", Json::object()},
                                                  {"cables", cable_changes_json(comparison.cables[result])}});
    for (const MeasureStyle& style : measure_styles) {
      const std::string name(measure_names.at(static_cast<std::size_t>(style.measure)));
      const Breakdown causes = comparison.gap(result, style.measure);
      if (!causes.empty())
        own["gaps"][name] = {{"total", causes.total()},
                             {"causes", Json::object_t(causes.begin(), causes.end())}};
    }
    own.update(*comparison.results[result].json);
    own["economics"] = fields_json(comparison.results[result].economics);
  }
  return json;
}

}  // namespace closim::inline report
