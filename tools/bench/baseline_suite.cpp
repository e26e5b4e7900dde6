// closim beside an earlier release: whole commands on the flow engine's hard cases, and a first build.
#include <sys/resource.h>

#include "base/ids.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

Cost cost_of_run(const std::string& program, const std::string& scenario) {
  const ProgramRun run = run_checked({program, "run", scenario, "--json", "--quiet"});
  return {run.seconds, nlohmann::json::parse(run.out)["run"]["peak_rss_bytes"]};
}

double cpu_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
}

double cold_build_seconds(const std::filesystem::path& sources) {
  const ScratchFolder build;
  const double before = cpu_seconds_of_children();
  run_checked({"cmake", "-S", sources.string(), "-B", build.path(), "-G", "Ninja"});
  run_checked({"cmake", "--build", build.path(), "--parallel", "2", "--target", "closim"});
  return cpu_seconds_of_children() - before;
}

}  // namespace

void speed_suite(Bench& bench) {
  if (bench.baseline.empty()) return fmt::print("  skipped: give --baseline PATH\n");
  Table table("lrrrrr", {{"Scenario", "Baseline", "closim", "Speedup", "Baseline's memory", "closim's"}});
  const auto compare = [&](const std::string& name, const std::string& scenario, double target) {
    const Cost theirs = cost_of_run(bench.baseline, scenario);
    const Cost ours = cost_of_run(CLOSIM_PROGRAM, scenario);
    const double speedup = theirs.seconds / ours.seconds;
    table.add({name, seconds_cell(theirs.seconds), seconds_cell(ours.seconds),
               fmt::format("{:.2g}x", speedup), format_bytes(theirs.bytes), format_bytes(ours.bytes)});
    bench.at_least("speedup on " + name, speedup, target);
    return Cost{speedup, ours.bytes / theirs.bytes};
  };
  double log_sum = 0;
  const Names contended = {"cross-core-49k", "moe-28k", "scattered-12k", "tenants-4k"};
  for (const std::string_view name : contended)
    log_sum += std::log(compare(std::string(name), scenario_file(name), 5).seconds);
  bench.at_least("their geometric mean", std::exp(log_sum / size32(contended)), 8);
  const auto compare_large = [&](const std::string& name, const std::string& scenario, double target) {
    bench.at_most("its memory over the baseline's", compare(name, scenario, target).bytes, 1);
  };
  compare_large("moe-100k-planes", scenario_file("moe-100k-planes"), 8);
  compare_large("moe-100k", "moe-100k", 5);
  compare_large("llama3-405b-131k", "llama3-405b-131k", 3);
  compare("dense-128", scenario_file("dense-128"), 1 / about);
  fmt::print("{}", table.text());
}

void paced_suite(Bench& bench) {
  constexpr std::uint32_t seeds = 90;
  const std::array<std::string, 2> settings = {"tolerance=auto", "tolerance=25%"};
  std::array<std::vector<double>, 2> errors = {std::vector<double>(seeds), std::vector<double>(seeds)};
  parallel_for(seeds, [&](std::uint32_t seed) {
    const std::string yaml = run_checked({"python3", SOURCE_ROOT "/tools/validate/random_cases.py",
                                          "training", std::to_string(seed)})
                                 .out;
    const auto step_s = [&](const std::string& setting) {
      const ProgramRun run = run_closim({"run", "-", "--set", setting, "--threads", "1", "--json"}, yaml);
      return nlohmann::json::parse(run.out)["jobs"][0]["time_s"].get<double>();
    };
    const double exact_s = step_s("tolerance=0");
    for (std::size_t i = 0; i < settings.size(); ++i)
      errors.at(i)[seed] = 100 * std::abs(step_s(settings.at(i)) / exact_s - 1);
  });
  Table table("lrrr", {{"Against tolerance 0", "Median", "90th percentile", "Worst"}});
  for (std::size_t i = 0; i < settings.size(); ++i) {
    std::vector<double>& sorted = errors.at(i);
    std::ranges::sort(sorted);
    table.add({settings.at(i), fmt::format("{:.2f}%", sorted[seeds / 2]),
               fmt::format("{:.2f}%", sorted[seeds * 9 / 10]), fmt::format("{:.2f}%", sorted.back())});
  }
  bench.at_most("median error of a step, %", errors[0][seeds / 2], 0.3);
  bench.at_most("its 90th percentile, %", errors[0][seeds * 9 / 10], 1.5);
  fmt::print("{}", table.text());
}

void build_suite(Bench& bench) {
  const double ours = cold_build_seconds(SOURCE_ROOT);
  fmt::print("  A cold build takes {:.0f} CPU seconds\n", ours);
  if (bench.baseline.empty()) return;
  const double theirs = cold_build_seconds(std::filesystem::canonical(bench.baseline).parent_path() / "..");
  bench.at_most(fmt::format("share of the baseline's {:.0f} s", theirs), ours / theirs, 0.6);
}

}  // namespace closim::bench
