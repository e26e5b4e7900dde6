// A sweep's results as CSV, as JSON and for the terminal.
#include "tools/report/study_reports.hpp"

#include "base/csv.hpp"
#include "base/format.hpp"
#include "tools/report/result_report.hpp"

namespace closim::inline report {
namespace {

constexpr std::size_t most_rows_shown = 60;

std::string status_of(const SweepRow& row) { return row.error.empty() ? "ok" : "failed"; }

// csv_text() escapes a leading minus as a spreadsheet formula, which a negative number is not.
std::string csv_cell(const std::string& text) {
  return text.starts_with('-') && parse_json(text) ? text : csv_text(text);
}

}  // namespace

std::string sweep_csv(const SweepTable& table) {
  const std::vector<std::string> columns = table.columns();
  std::string text;
  for (const std::string& key : table.keys) text.append(csv_text(key)).append(",");
  text += "status,reason";
  for (const std::string& column : columns) text.append(",").append(column);
  for (const SweepRow& row : table.rows) {
    text += '\n';
    for (const std::string& value : row.values) text.append(csv_cell(value)).append(",");
    text += fmt::format("{},{}", status_of(row), csv_text(row.error));
    for (const std::string& column : columns)
      text.append(",").append(row.fields.contains(column) ? csv_cell(row.fields.at(column)) : "");
  }
  return text + '\n';
}

Json sweep_json(const SweepTable& table, const SweepSummary& summary) {
  Json json = {{"points", Json::array()}, {"summary", Json::array()}};
  const auto values_json = [](const std::vector<std::string>& keys, const std::vector<std::string>& values) {
    Json named = Json::object();
    for (std::size_t i = 0; i < keys.size(); ++i) named[keys[i]] = values[i];
    return named;
  };
  for (const SweepRow& row : table.rows)
    json["points"].push_back(
        {{"values", values_json(table.keys, row.values)}, {"status", status_of(row)}, {"reason", row.error}});
  for (const SweepOutcome& outcome : summary.outcomes) {
    if (outcome.seeds.count == 0) continue;
    json["summary"].push_back({{"values", values_json(summary.keys, outcome.values)},
                               {"runs", outcome.seeds.count},
                               {"cost_usd", outcome.cost_usd},
                               {"power_w", outcome.power_w},
                               {"mean_s", outcome.time_s},
                               {"deviation_s", outcome.seeds.deviation},
                               {"least_s", outcome.seeds.least},
                               {"most_s", outcome.seeds.most},
                               {"on_frontier", outcome.on_frontier},
                               {"within_spread", outcome.within_spread}});
    Json& added = json["summary"].back();
    if (!outcome.jobs.empty())
      added.update(Json{{"judged_s", outcome.judged_s},
                        {"worst_slowdown", worst_of(outcome.jobs).slowdown},
                        {"worst_job", worst_of(outcome.jobs).name}});
    if (outcome.tenants) added["tenants"] = fields_json(*outcome.tenants);
    if (outcome.service) added["service"] = fields_json(*outcome.service);
    if (outcome.goodput) added["goodput"] = *outcome.goodput;
    if (const auto usd = outcome.economics.usd_per_million_tokens()) added["usd_per_million_tokens"] = *usd;
    if (!outcome.obstacle.empty()) added["cannot_run"] = outcome.obstacle;
  }
  json["price_margins"] = price_margins_json(summary.by_token_cost);
  for (Json& margin : json["price_margins"])
    margin["rival"] = values_json(summary.keys, summary.outcomes[margin["rival"]].values);
  return json;
}

std::string outcome_label(const SweepOutcome& outcome, std::size_t skipped) {
  std::vector<std::string> parts = outcome.labels;
  if (skipped < parts.size()) parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(skipped));
  return parts.empty() ? "" : prose_list(parts, "and");
}

namespace {

bool is_cheaper(const SweepOutcome& a, const SweepOutcome& b) {
  return std::pair(a.cost_usd, effective_time_s(a)) < std::pair(b.cost_usd, effective_time_s(b));
}

std::string delay_text(const SweepSummary& summary, const SweepOutcome& cheaper, const SweepOutcome& other) {
  if (other.time_s == 0) return {};
  const Lag lag = worst_lag(cheaper.jobs, other.jobs);
  return fmt::format(", and {} differs by {:+.1f}%",
                     summary.several_jobs ? fmt::format("the time of {}, the job that suffers most,", lag.job)
                                          : "its " + lowercase(summary.time_name),
                     100 * (lag.factor - 1));
}

// What `cheaper` saves, and how much longer it takes.
std::string saving_text(const SweepSummary& summary, const SweepOutcome& cheaper, const SweepOutcome& other) {
  return fmt::format("saves {} ({}) and {}{}", format_dollars(other.cost_usd - cheaper.cost_usd),
                     format_percent(1 - cheaper.cost_usd / other.cost_usd),
                     format_power(other.power_w - cheaper.power_w), delay_text(summary, cheaper, other));
}

double step_tokens(const Outcome& outcome) {
  return outcome.jobs.empty() ? 0 : outcome.jobs[0].tokens_per_s * outcome.jobs[0].time_s;
}

// Whether the points run different jobs, and not one job in different ways.
bool work_differs(const SweepSummary& summary, const std::vector<SweepOutcome>& ran) {
  const auto [least, most] = std::ranges::minmax(ran, {}, step_tokens);
  return step_tokens(most) > 1.001 * step_tokens(least) ||
         std::ranges::any_of(summary.keys, [](const std::string& key) {
           return key.starts_with("jobs.") && sets_work(key, '.');
         });
}

// Savings count against the fastest point, since a costlier one that is no faster would flatter them.
std::string trade_answer(const SweepSummary& summary, std::vector<SweepOutcome> ran) {
  constexpr double nearly_as_fast = 1.02;
  if (summary.keys.empty() && !summary.time_name.empty())
    return fmt::format("The mean over {} is {}.", format_count(ran[0].seeds.count, "seed"),
                       format_seconds(ran[0].time_s));
  const auto label = [](const SweepOutcome& outcome) { return outcome_label(outcome); };
  std::ranges::stable_sort(ran, is_cheaper);
  const SweepOutcome& cheapest = ran.front();
  const SweepOutcome& costliest = *std::ranges::find(ran, ran.back().cost_usd, &SweepOutcome::cost_usd);
  const auto [fewest, most] = std::ranges::minmax(ran, {}, &SweepOutcome::gpus);
  if (fewest.gpus != most.gpus) {
    const auto per_gpu = [](const SweepOutcome& outcome) { return outcome.cost_usd / outcome.gpus; };
    const auto [least, highest] = std::ranges::minmax(ran, {}, per_gpu);
    return fmt::format(
        "The points have from {} to {}, so their totals do not compare. For each GPU the network costs from "
        "{}, with {}, to {}, with {}.",
        format_count(fewest.gpus), format_count(most.gpus, "GPU"), format_dollars(per_gpu(least)),
        label(least), format_dollars(per_gpu(highest)), label(highest));
  }
  const bool one_cost = cheapest.cost_usd == costliest.cost_usd;
  if (summary.time_name.empty())
    return one_cost
               ? "Every point costs the same."
               : fmt::format("The cheapest point, {}, {} against the most expensive, {}.", label(cheapest),
                             saving_text(summary, cheapest, costliest), label(costliest));
  if (work_differs(summary, ran))
    return fmt::format(
        "The points do different amounts of work, so their times do not compare. {}",
        one_cost ? "Every point costs the same."
                 : fmt::format("The network costs from {} to {}.", format_dollars(cheapest.cost_usd),
                               format_dollars(costliest.cost_usd)));
  const double least_s = std::ranges::min(ran, {}, &SweepOutcome::judged_s).judged_s;
  const auto cheapest_within = [&](double factor) -> const SweepOutcome& {
    return *std::ranges::find_if(
        ran, [&](const SweepOutcome& outcome) { return outcome.judged_s <= least_s * factor; });
  };
  const SweepOutcome& fastest = cheapest_within(1 + least_gain_in_time);
  const std::string lead = fmt::format("{}, at {}.", label(fastest), format_seconds(fastest.time_s));
  if (one_cost) return "Every point costs the same. The fastest is " + lead;
  if (fastest.cost_usd == cheapest.cost_usd)
    return fmt::format("The cheapest point is as fast as any: {} Against the most expensive, {}, it {}.",
                       lead, label(costliest), saving_text(summary, fastest, costliest));
  const bool tied = std::ranges::any_of(ran, [&](const SweepOutcome& other) {
    return other.cost_usd > fastest.cost_usd && other.judged_s <= least_s * (1 + least_gain_in_time);
  });
  std::string text = (tied ? "The cheapest of the fastest points is " : "The fastest point is ") + lead;
  const SweepOutcome* between = &cheapest_within(nearly_as_fast);
  if (between->cost_usd >= fastest.cost_usd)
    between = &*std::ranges::min_element(ran.begin(),
                                         std::ranges::find(ran, fastest.cost_usd, &SweepOutcome::cost_usd),
                                         {}, &SweepOutcome::judged_s);
  if (between->cost_usd > cheapest.cost_usd)
    text += fmt::format(" Against it, the point with {} {}.", label(*between),
                        saving_text(summary, *between, fastest));
  return text + fmt::format(" The cheapest point, {}, {}.", label(cheapest),
                            saving_text(summary, cheapest, fastest));
}

std::string best_yield(const SweepSummary& summary, const std::vector<SweepOutcome>& ran) {
  if (ran.size() < 2) return {};
  const auto label = [&](std::size_t index) { return outcome_label(summary.outcomes[index]); };
  const std::vector<std::size_t>& order = summary.by_token_cost.order;
  const SweepOutcome best =
      order.empty() ? std::ranges::max(ran, {}, &SweepOutcome::goodput) : summary.outcomes[order[0]];
  if (order.empty())
    return best.goodput ? fmt::format("Goodput is highest with {}, at {}. ", outcome_label(best),
                                      format_percent(*best.goodput))
                        : "";
  const std::string margins = price_margins_text(summary.by_token_cost, label);
  const auto usd = [&](std::size_t place) {
    return summary.outcomes[order[place]].economics.usd_per_million_tokens().value();
  };
  return fmt::format(
      "Tokens are cheapest with {}, at {} a million{}. Its network costs {}{}. {}", label(order[0]),
      format_token_cost(usd(0)), best.goodput ? " and a goodput of " + format_percent(*best.goodput) : "",
      format_dollars(best.cost_usd),
      order.size() > 1 && usd(1) > usd(0) ? fmt::format(", and its tokens cost {:.2f}% less than with {}",
                                                        100 * (1 - usd(0) / usd(1)), label(order[1]))
                                          : "",
      margins.empty() ? "" : margins + ' ');
}

std::string worst_job_answer(const SweepSummary& summary, const std::vector<SweepOutcome>& ran) {
  if (!summary.several_jobs) return {};
  const auto slowdown = [](const SweepOutcome& outcome) {
    return outcome.jobs.empty() ? 0 : worst_of(outcome.jobs).slowdown;
  };
  const SweepOutcome worst = std::ranges::max(ran, {}, slowdown);
  if (slowdown(worst) < 1 + least_gain_in_time) return "No job loses time at any point. ";
  return fmt::format(
      "Each point is judged by the job that suffers most. At worst that is {}, which is slowed {:.2f}x{}. ",
      worst_of(worst.jobs).name, slowdown(worst),
      summary.keys.empty() ? "" : " with " + outcome_label(worst));
}

std::string remark_on(const SweepOutcome& outcome) {
  if (!outcome.obstacle.empty()) return "cannot run: " + first_sentence(outcome.obstacle);
  const std::string frontier = outcome.on_frontier && outcome.judged_s > 0 ? "frontier" : "";
  return outcome.within_spread ? frontier + (frontier.empty() ? "" : ", ") + "within the fastest's spread"
                               : frontier;
}

}  // namespace

bool sets_work(std::string_view path, char separator) {
  const Names steps = split(path, separator);
  return std::ranges::count(steps, "model") > 0 ||
         find_name(steps.back(), {"size", "ranks", "op", "pattern", "file", "path", "flows_per_rank", "input",
                                  "output", "rate", "concurrency"});
}

std::string sweep_answer(const SweepSummary& summary) {
  std::vector<SweepOutcome> ran = summary.outcomes;
  std::erase_if(ran, [](const SweepOutcome& outcome) { return outcome.seeds.count == 0; });
  if (ran.empty()) return "No point ran.";
  const std::string failed =
      ran.size() == summary.outcomes.size()
          ? ""
          : fmt::format("{} of {} failed. ", format_count(summary.outcomes.size() - ran.size()),
                        format_count(summary.outcomes.size(), "point"));
  if (!failed.empty() && ran.size() == 1)
    return fmt::format("{}Only {} ran, so there is nothing to compare.", failed, outcome_label(ran[0]));
  const std::size_t barred =
      std::erase_if(ran, [](const SweepOutcome& outcome) { return !outcome.can_run(); });
  if (ran.empty())
    return "No point could be built and run. " +
           std::ranges::find(summary.outcomes, "", &Outcome::error)->obstacle;
  NamedOutcomes with_limits;
  for (const SweepOutcome& outcome : ran) {
    if (outcome.has_limits()) with_limits.emplace_back(outcome_label(outcome), &outcome);
  }
  return failed +
         (with_limits.empty()
              ? worst_job_answer(summary, ran) + best_yield(summary, ran) + trade_answer(summary, ran)
              : limits_choice(with_limits)) +
         (barred > 0 ? fmt::format(" That leaves out {} that could not be built or run.",
                                   format_count(barred, "point"))
                     : "") +
         (summary.hashes_once && ran.size() > 1
              ? " ECMP's hashes follow the seed, so run five seeds before you trust a small difference."
              : "") +
         " Prices are indicative.";
}

Table outcome_table(const SweepSummary& summary, std::size_t most) {
  const bool goodput =
      std::ranges::any_of(summary.outcomes, [](const SweepOutcome& one) { return one.goodput.has_value(); });
  const bool tokens = !summary.by_token_cost.order.empty();
  std::vector<std::string> header = summary.keys;
  header.insert(header.end(), {"Ratio", "Cost", "Power"});
  std::ranges::copy(summary.has_tenants ? tenant_headings() : std::vector{summary.time_name},
                    std::back_inserter(header));
  if (summary.has_service) std::ranges::copy(service_headings(), std::back_inserter(header));
  if (summary.several_jobs) header.emplace_back("Worst slowdown");
  if (goodput) header.emplace_back("Goodput");
  if (tokens) header.emplace_back("Million tokens");
  header.emplace_back();
  Table table(
      std::string(summary.keys.size(), 'l') + std::string(header.size() - summary.keys.size() - 1, 'r') + 'l',
      {header});
  for (const SweepOutcome& outcome :
       std::span(summary.outcomes).first(std::min(most, summary.outcomes.size()))) {
    std::vector<std::string> row = outcome.values;
    if (outcome.seeds.count == 0) {
      row.resize(header.size());
      row.back() = "failed: " + outcome.error.substr(0, outcome.error.find('\n'));
      table.add(row);
      continue;
    }
    std::string time = summary.time_name.empty() ? "" : format_seconds(outcome.time_s);
    if (outcome.seeds.count > 1 && outcome.time_s > 0)
      time += fmt::format(" +-{}", format_percent(outcome.seeds.deviation / outcome.time_s));
    row.insert(row.end(), {format_ratio(outcome.oversubscription), format_dollars(outcome.cost_usd),
                           format_power(outcome.power_w)});
    std::ranges::copy(summary.has_tenants ? tenant_cells(outcome.tenants) : std::vector{time},
                      std::back_inserter(row));
    if (summary.has_service) std::ranges::copy(service_cells(outcome.service), std::back_inserter(row));
    if (summary.several_jobs) row.push_back(worst_job_cell(outcome.jobs));
    if (goodput) row.push_back(outcome.goodput ? format_percent(*outcome.goodput) : "");
    if (tokens) row.push_back(token_cost_cell(outcome.economics));
    row.push_back(remark_on(outcome));
    table.add(row, {.settings = outcome.settings});
  }
  return table;
}

std::string sweep_text(const SweepSummary& summary) {
  const std::size_t count = summary.outcomes.size();
  return fmt::format(
      "{}{}\n{}{}", outcome_table(summary, most_rows_shown).text(),
      count > most_rows_shown ? fmt::format("  and {} more\n", format_count(count - most_rows_shown)) : "",
      wrap(sweep_answer(summary), ""),
      summary.hashes_once && count > 1 ? "--seeds 5 runs each point five times.\n" : "");
}

}  // namespace closim::inline report
