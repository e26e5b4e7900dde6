#include "sim/sweep/sweep_table.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/spread.hpp"
#include "sim/study/frontier.hpp"

namespace closim::inline sweep {
namespace {

// What differs between runs, and the long lists, stay in the points' files.
bool is_left_out(std::string_view key) {
  static const Names keys = {
      "schema",       "closim_version", "scenario",   "warnings", "run",
      "bill",         "hottest_links",  "algorithms", "trees",    "deepest_queue_bytes",
      "busiest_link", "critical_path",  "ratios",     "slices",   "remedies",
      "slow_gpus",    "made_from"};
  return std::ranges::find(keys, key) != keys.end();
}

template <class Visit>
void flatten(const Json& json, const std::string& prefix, const Visit& visit) {
  for (const auto& [key, value] : json.items()) {
    if (is_left_out(key)) continue;
    value.is_structured()
        ? flatten(value, prefix + key + '.', visit)
        : visit(prefix + key, value.is_string() ? value.template get<std::string>() : json_text(value, -1));
  }
}

double number_of(const SweepRow& row, const std::string& field, double fallback = 0) {
  const auto found = row.fields.find(field);
  return found == row.fields.end() ? fallback : std::strtod(found->second.c_str(), nullptr);
}

// Nothing unless every row has a number there.
std::optional<double> mean_of(const std::vector<const SweepRow*>& rows, const std::string& field) {
  std::vector<double> numbers;
  for (const SweepRow* const row : rows) {
    if (!row->error.empty()) continue;
    if (!row->fields.contains(field) || row->fields.at(field) == "null") return std::nullopt;
    numbers.push_back(number_of(*row, field));
  }
  return Spread(numbers).mean;
}

std::vector<JobPace> mean_paces(const std::vector<const SweepRow*>& rows, std::uint32_t runs) {
  std::vector<JobPace> means;
  for (const SweepRow* const row : rows) {
    for (std::size_t job = 0; job < row->jobs.size(); ++job) {
      if (job == means.size()) means.push_back({.name = row->jobs[job].name, .slowdown = 0});
      for (const auto figure : {&JobPace::time_s, &JobPace::slowdown, &JobPace::tokens_per_s})
        means[job].*figure += row->jobs[job].*figure / runs;
    }
  }
  return means;
}

void sum_up(const std::vector<const SweepRow*>& rows, SweepOutcome& outcome) {
  std::vector<double> times;
  for (const SweepRow* const row : rows) {
    if (!row->error.empty()) continue;
    const JobPace first = row->jobs.empty() ? JobPace() : row->jobs[0];
    times.push_back(first.time_s);
    if (row->fields.contains("cannot_run.0")) outcome.obstacle = row->fields.at("cannot_run.0");
    outcome.step_tokens = first.tokens_per_s * first.time_s;
    outcome.gpus = static_cast<std::uint32_t>(number_of(*row, "fabric.gpus"));
    outcome.cost_usd = number_of(*row, "fabric.cost_usd");
    outcome.power_w = number_of(*row, "fabric.power_w");
    outcome.oversubscription = 1;
    for (const auto& [field, text] : row->fields) {
      if (field.starts_with("fabric.oversubscription_per_tier."))
        outcome.oversubscription *= number_of(*row, field);
    }
  }
  outcome.runs = size32(times);
  if (times.empty()) return void(outcome.error = rows.front()->error);
  const Spread spread(times);
  outcome.time_s = spread.mean;
  outcome.deviation_s = spread.deviation;
  outcome.least_s = spread.least;
  outcome.most_s = spread.most;
  outcome.jobs = mean_paces(rows, outcome.runs);
  outcome.goodput = mean_of(rows, "goodput.ratio");
  for (const auto& [name, field] : economics_fields)
    outcome.economics.*field = mean_of(rows, "economics." + std::string(name)).value_or(0);
}

void judge_by_worst_job(SweepSummary& summary) {
  std::vector<JobPace> fastest;
  for (const SweepOutcome& outcome : summary.outcomes) {
    if (outcome.can_run()) keep_fastest(outcome.jobs, fastest);
  }
  summary.several_jobs = fastest.size() > 1;
  for (SweepOutcome& outcome : summary.outcomes)
    outcome.judged_s =
        summary.several_jobs ? fastest[0].time_s * worst_lag(outcome.jobs, fastest).factor : outcome.time_s;
}

void mark_frontier(std::vector<SweepOutcome>& outcomes) {
  std::vector<SweepOutcome*> ran;
  std::vector<Trade> trades;
  for (SweepOutcome& outcome : outcomes) {
    if (!outcome.can_run()) continue;
    ran.push_back(&outcome);
    trades.push_back({outcome.cost_usd, outcome.effective_time_s()});
  }
  for (const std::size_t place : find_frontier(trades, least_gain_in_time)) ran[place]->on_frontier = true;
  if (ran.empty()) return;
  const SweepOutcome& fastest = *std::ranges::min(ran, {}, &SweepOutcome::judged_s);
  for (SweepOutcome* const outcome : ran)
    outcome->within_spread =
        outcome->judged_s > fastest.judged_s && outcome->judged_s - (outcome->time_s - outcome->least_s) <=
                                                    fastest.judged_s + (fastest.most_s - fastest.time_s);
}

}  // namespace

SweepTable::SweepTable(const SweepPlan& plan) {
  for (const SweepAxis& axis : plan.axes) keys.push_back(axis.key);
  for (std::uint32_t point = 0; point < plan.points(); ++point)
    rows.push_back({plan.values_at(point), "it was not run; run the sweep again"});
}

void SweepTable::load(const std::function<std::optional<Json>(std::uint32_t point)>& find) {
  for (std::uint32_t point = 0; point < rows.size(); ++point) {
    SweepRow& row = rows[point];
    const std::optional<Json> result = row.done ? std::nullopt : find(point);
    if (!result) continue;
    row.done = true;
    row.error = result->value("error", "");
    if (!row.error.empty()) continue;
    row.jobs = paces_in(*result);
    flatten(*result, "", [&](const std::string& field, const std::string& value) {
      const std::pair place(point, row.fields.size());
      auto& first = first_seen_.try_emplace(field, place).first->second;
      first = std::min(first, place);
      row.fields[field] = value;
    });
  }
  columns.clear();
  for (const auto& [field, place] : first_seen_) {
    if (std::ranges::count(keys, field) == 0) columns.push_back(field);
  }
  std::ranges::sort(columns, {}, [&](const std::string& field) { return first_seen_.at(field); });
}

SweepSummary summarize_sweep(const SweepTable& table) {
  const auto seed = std::ranges::find(table.keys, "seed") - table.keys.begin();
  const auto without_seed = [&](std::vector<std::string> values) {
    if (seed < std::ssize(values)) values.erase(values.begin() + seed);
    return values;
  };
  const auto has = [&](std::string_view column) { return std::ranges::count(table.columns, column) > 0; };
  SweepSummary summary{without_seed(table.keys),
                       has("jobs.0.step_time_s") ? "Step time"
                       : has("jobs.0.time_s")    ? "Job time"
                                                 : "",
                       {}};
  std::map<std::vector<std::string>, std::vector<const SweepRow*>> groups;
  for (const SweepRow& row : table.rows) {
    std::vector<const SweepRow*>& group = groups[without_seed(row.values)];
    if (group.empty()) summary.outcomes.push_back({without_seed(row.values), {}});
    group.push_back(&row);
  }
  for (SweepOutcome& outcome : summary.outcomes) sum_up(groups[outcome.values], outcome);
  judge_by_worst_job(summary);
  mark_frontier(summary.outcomes);
  std::vector<TokenCandidate> candidates;
  for (const SweepOutcome& outcome : summary.outcomes)
    candidates.push_back(
        {outcome.can_run() ? outcome.economics : Economics(), hidden_slowdown(outcome.jobs)});
  summary.by_token_cost = rank_by_token_cost(candidates);
  summary.hashes_once =
      seed == std::ssize(table.keys) && !summary.time_name.empty() &&
      std::ranges::any_of(table.rows, [](const SweepRow& row) {
        return row.fields.contains("routing.used") && row.fields.at("routing.used") == "ecmp";
      });
  return summary;
}

}  // namespace closim::inline sweep
