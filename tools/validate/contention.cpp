// closim beside measured ratios in which the fabric decides the result.

#include "base/parallel.hpp"
#include "sim/calibration/size_sweep.hpp"
#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

// A seed draws both the hashes and the order of hosts. An odd number has a median.
constexpr std::uint32_t contention_seeds = 9;
constexpr double aimed_error = 0.15;

std::size_t copies_in(const Value& entry) {
  const Value* const copies = entry.find("copies");
  return copies != nullptr ? std::stoul(copies->text) : 1;
}

// `side` is test or baseline.
Scenario scenario_for(const Value& entry, std::string_view side, std::uint32_t seed,
                      std::string_view engine) {
  Value document = *entry.find("scenario");
  const std::string& name = entry.find("name")->text;
  apply_override(document, fmt::format("seed={}", seed), name);
  if (!engine.empty()) apply_override(document, fmt::format("engine={}", engine), name);
  for (const Value& setting : entry.find(side)->children) apply_override(document, setting.text, name);
  auto& jobs = document.find("jobs")->children;
  jobs.insert(jobs.begin(), copies_in(entry) - 1, Value(jobs.front()));
  return read_scenario({std::move(document), MEASUREMENTS "/contention.yaml", name});
}

double total_rate(const Value& entry, std::string_view side, std::uint32_t seed, std::string_view engine) {
  const Scenario scenario = scenario_for(entry, side, seed, engine);
  const std::vector<Time> times = time_jobs(Cluster(scenario), scenario);
  double rate = 0;
  for (const Time time : std::span(times).first(copies_in(entry))) rate += 1 / time.seconds();
  return rate;
}

}  // namespace

std::vector<MeasuredRatio> run_contention(const std::string& file, std::string_view engine,
                                          std::uint32_t most_gpus) {
  const Value entries = read_measurements(file);
  std::vector<MeasuredRatio> ratios;
  for (const Value& entry : entries.children) {
    if (scenario_for(entry, "test", 1, engine).fabric.gpus() > most_gpus) continue;
    MeasuredRatio ratio{entry.find("source")->text, entry.find("name")->text, entry.find("assumed")->text};
    for (const Value& end : entry.find("measured")->children) ratio.measured.push_back(std::stod(end.text));
    ratio.by_mean = entry.find("by_mean") != nullptr;
    ratio.predicted.resize(contention_seeds);
    parallel_for(contention_seeds, [&](std::uint32_t i) {
      ratio.predicted[i] =
          total_rate(entry, "test", i + 1, engine) / total_rate(entry, "baseline", i + 1, engine);
    });
    std::ranges::sort(ratio.predicted);
    ratios.push_back(std::move(ratio));
  }
  return ratios;
}

std::string contention_table(const std::vector<MeasuredRatio>& ratios) {
  std::vector<double> errors;
  std::string rows =
      "\n| Source | Ratio of rates | Measured | closim | Over seeds | Error | Assumed "
      "|\n|---|---|---|---|---|---|---|\n";
  for (const MeasuredRatio& ratio : ratios) {
    errors.push_back(ratio.error());
    rows +=
        fmt::format("| {} | {} | {:.2f} | {:.2f} | {:.2f} to {:.2f} | {} | {} |\n", ratio.source, ratio.name,
                    fmt::join(ratio.measured, " to "), ratio.typical(), ratio.predicted.front(),
                    ratio.predicted.back(), signed_percent(ratio.error()), ratio.assumed);
  }
  return fmt::format(
      "| Ratios | Within 15% | Median error | Worst |\n|---|---|---|---|\n| {} | {} | {} | {} |\n{}",
      errors.size(),
      std::ranges::count_if(errors, [](double error) { return std::abs(error) <= aimed_error; }),
      format_percent(median_error(errors)), signed_percent(worst_error(errors)), rows);
}

}  // namespace closim::validate
