#include "sim/sweep/sweep_table.hpp"

#include "sim/analysis/result_json.hpp"
#include "sim/study/plain_words.hpp"

namespace closim::inline sweep {
namespace {

// What differs between runs, and the long lists, stay in the points' files.
bool is_left_out(std::string_view key) {
  static const Names keys = {
      "schema",       "closim_version", "scenario",   "warnings", "run",
      "bill",         "hottest_links",  "algorithms", "trees",    "deepest_queue_bytes",
      "busiest_link", "critical_path",  "ratios",     "slices",   "remedies",
      "slow_gpus",    "made_from",      "mix"};
  return std::ranges::find(keys, key) != keys.end();
}

template <class Visit>
void flatten(const Json& json, const std::string& prefix, const Visit& visit) {
  for (const auto& [key, value] : json.items()) {
    if (is_left_out(key)) continue;
    if (value.is_structured()) {
      flatten(value, prefix + key + '.', visit);
    } else {
      visit(prefix + key, value.is_string() ? value.template get<std::string>() : json_text(value, -1));
    }
  }
}

// With several seeds, the error is also that of the arrivals.
TenantFigures tenants_over_seeds(const std::vector<const SweepRow*>& rows) {
  TenantFigures mean = rows.front()->tenants.value();
  const auto average = [&](const auto& figure) {
    std::vector<double> numbers;
    for (const SweepRow* const row : rows) {
      TenantFigures own = row->tenants.value_or(TenantFigures());
      numbers.push_back(figure(own));
    }
    figure(mean) = Spread(numbers).mean;
    return Spread(numbers).deviation / std::sqrt(size32(rows));
  };
  for (const auto member :
       {&TenantFigures::occupancy, &TenantFigures::delivered, &TenantFigures::usd_per_gpu_hour})
    average([&](TenantFigures& each) -> double& { return each.*member; });
  for (const auto member : {&Waits::mean_s, &Waits::p50_s, &Waits::p95_s, &Waits::max_s})
    average([&](TenantFigures& each) -> double& { return each.wait.*member; });
  for (const auto member :
       {&Slowdowns::mean, &Slowdowns::p50, &Slowdowns::p95, &Slowdowns::max, &Slowdowns::within_limit}) {
    const double error = average([&](TenantFigures& each) -> double& { return each.slowdown.*member; });
    if (rows.size() > 1 && member == &Slowdowns::mean) mean.slowdown.mean_error = error;
    if (rows.size() > 1 && member == &Slowdowns::p95) mean.slowdown.p95_error = error;
  }
  return mean;
}

// The sizes and prices are the last seed's.
SweepOutcome mean_over_seeds(std::vector<const SweepRow*> rows) {
  const SweepRow& first = *rows.front();
  std::erase_if(rows, [](const SweepRow* row) { return !row->error.empty(); });
  if (rows.empty()) return static_cast<const SweepOutcome&>(first);
  SweepOutcome mean = static_cast<const SweepOutcome&>(*rows.back());
  const auto spread_of = [&](const std::function<double(const SweepRow&)>& figure) {
    std::vector<double> numbers(rows.size());
    std::ranges::transform(rows, numbers.begin(), [&](const SweepRow* row) { return figure(*row); });
    return Spread(numbers);
  };
  mean.seeds = spread_of(&SweepRow::time_s);
  mean.time_s = mean.seeds.mean;
  if (mean.tenants) mean.tenants = tenants_over_seeds(rows);
  if (mean.service) {
    const auto level_of = [](const SweepRow& row) { return row.service.value_or(ServiceLevel()); };
    mean.service->within_limits =
        spread_of([&](const SweepRow& row) { return level_of(row).within_limits; }).mean;
    for (const auto times : {&ServiceLevel::ttft, &ServiceLevel::tpot}) {
      for (const auto figure : {&Percentiles::mean_s, &Percentiles::p50_s, &Percentiles::p90_s,
                                &Percentiles::p99_s, &Percentiles::max_s})
        *mean.service.*times.*figure =
            spread_of([&](const SweepRow& row) { return level_of(row).*times.*figure; }).mean;
    }
  }
  if (mean.goodput)
    mean.goodput = spread_of([](const SweepRow& row) { return row.goodput.value_or(0); }).mean;
  for (const auto figure : {&Economics::gpus_usd, &Economics::fabric_usd, &Economics::energy_usd,
                            &Economics::years, &Economics::tokens_per_s})
    mean.economics.*figure = spread_of([&](const SweepRow& row) { return row.economics.*figure; }).mean;
  for (JobPace& job : mean.jobs) job = {.name = job.name, .slowdown = 0};
  for (const SweepRow* const row : rows) {
    if (!row->obstacle.empty()) mean.obstacle = row->obstacle;
    for (std::size_t job = 0; job < std::min(row->jobs.size(), mean.jobs.size()); ++job) {
      for (const auto figure : {&JobPace::time_s, &JobPace::slowdown, &JobPace::tokens_per_s})
        mean.jobs[job].*figure += row->jobs[job].*figure / size32(rows);
    }
  }
  return mean;
}

void rank_points(SweepSummary& summary) {
  std::vector<SweepOutcome>& outcomes = summary.outcomes;
  summary.several_jobs =
      judge_by_worst_job(contenders_among(outcomes, [](const Outcome&) { return true; })).size() > 1;
  const Contenders ran = contenders_among(outcomes, &Outcome::can_run);
  summary.by_token_cost = rank_by_token_cost(ran);
  for (const std::size_t place : find_frontier(ran, least_gain_in_time, effective_time_s))
    outcomes[place].on_frontier = true;
  const Outcome& fastest = *std::ranges::min_element(
      outcomes, {}, [](const Outcome& each) { return std::pair(!each.can_run(), each.judged_s); });
  for (SweepOutcome& each : outcomes)
    each.within_spread = each.can_run() && each.judged_s > fastest.judged_s &&
                         each.judged_s - (each.time_s - each.seeds.least) <=
                             fastest.judged_s + (fastest.seeds.most - fastest.time_s);
}

}  // namespace

SweepTable::SweepTable(const SweepPlan& plan) : rows(plan.points()) {
  for (const SweepAxis& axis : plan.axes) keys.push_back(axis.key);
  for (std::uint32_t point = 0; point < plan.points(); ++point) {
    rows[point].values = plan.values_at(point);
    rows[point].settings = plan.settings_at(point);
    rows[point].error = "it was not run; run the sweep again";
  }
}

void SweepTable::add(std::uint32_t point, const Json& result) try {
  SweepRow& row = rows[point];
  if (const std::string error = result.value("error", ""); !error.empty()) {
    row.error = error;
    row.done = true;
    return;
  }
  const Result read = read_result(result);
  Outcome outcome = outcome_of(read);
  outcome.settings = row.settings;
  static_cast<Outcome&>(row) = outcome;
  row.done = true;
  row.serves = !read.jobs.empty() && read.jobs[0].service;
  row.trains = !read.jobs.empty() && read.jobs[0].training;
  const std::vector<double>& ratios = read.fabric.oversubscription_per_tier;
  row.oversubscription = std::accumulate(ratios.begin(), ratios.end(), 1.0, std::multiplies());
  flatten(result, "", [&](const std::string& field, const std::string& value) {
    const std::pair place(point, row.fields.size());
    auto& first = first_seen_.try_emplace(field, place).first->second;
    first = std::min(first, place);
    row.fields[field] = value;
  });
} catch (const BadField&) {
  CLOSIM_ASSERT(!rows[point].done);
}

std::vector<std::string> SweepTable::columns() const {
  std::vector<std::string> fields;
  for (const auto& [field, place] : first_seen_) {
    if (std::ranges::count(keys, field) == 0) fields.push_back(field);
  }
  std::ranges::sort(fields, {}, [&](const std::string& field) { return first_seen_.at(field); });
  return fields;
}

SweepSummary summarize_sweep(const SweepTable& table) {
  const auto seed = std::ranges::find(table.keys, "seed") - table.keys.begin();
  const auto without_seed = [&](std::vector<std::string> values) {
    if (seed < std::ssize(values)) values.erase(values.begin() + seed);
    return values;
  };
  const auto any = [&](const auto& holds) { return std::ranges::any_of(table.rows, holds); };
  SweepSummary summary{without_seed(table.keys), ""};
  if (any([](const SweepRow& row) { return !row.jobs.empty(); }))
    summary.time_name = any(&SweepRow::trains)   ? "Step time"
                        : any(&SweepRow::serves) ? "Request time"
                                                 : "Job time";
  std::map<std::vector<std::string>, std::vector<const SweepRow*>> groups;
  for (const SweepRow& row : table.rows) groups[without_seed(row.values)].push_back(&row);
  for (const SweepRow& row : table.rows) {
    const auto& [values, group] = *groups.find(without_seed(row.values));
    if (group.front() != &row) continue;
    SweepOutcome& outcome = summary.outcomes.emplace_back(mean_over_seeds(group));
    outcome.values = values;
    for (std::size_t key = 0; key < values.size(); ++key)
      outcome.labels.push_back(
          summary.keys[key] == option_key ? values[key] : plain_setting(summary.keys[key], values[key]));
    std::erase_if(outcome.settings, [](const std::string& setting) { return setting.starts_with("seed="); });
  }
  summary.has_tenants = any([](const SweepRow& row) { return row.tenants.has_value(); });
  summary.has_service = any([](const SweepRow& row) { return row.service.has_value(); });
  rank_points(summary);
  summary.hashes_once =
      seed == std::ssize(table.keys) && !summary.time_name.empty() && any(&SweepRow::hashes_flows);
  return summary;
}

}  // namespace closim::inline sweep
