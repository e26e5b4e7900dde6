// closim beside an earlier release: whole commands on the flow engine's hard cases, and a first build.
#include <sys/resource.h>

#include "base/ids.hpp"
#include "base/text.hpp"
#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

constexpr double baseline_limit_s = 600;

struct Timed {
  double seconds;
  double job_seconds;  // 0 if it was stopped
};

Timed time_run(const std::string& program, const std::string& scenario,
               const std::string& setting = "seed=1") {
  const std::optional<ProgramRun> run =
      run_within(baseline_limit_s, {program, "run", scenario, "--set", setting, "--json", "--quiet"});
  if (!run) return {.seconds = baseline_limit_s, .job_seconds = 0};
  return {run->seconds, nlohmann::json::parse(run->out)["jobs"][0]["time_s"]};
}

// Returns the speedup.
double add_row(Table& table, const std::string& name, Timed theirs, Timed ours) {
  const std::string_view bound = theirs.job_seconds > 0 ? "" : "> ";
  table.add({name, fmt::format("{}{:.3g} s", bound, theirs.seconds), seconds_cell(ours.seconds),
             fmt::format("{}{:.2g}x", bound, theirs.seconds / ours.seconds)});
  return theirs.seconds / ours.seconds;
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
  Table table("lrrr", {{"Scenario", "Baseline", "closim", "Speedup"}});
  const auto compare = [&](const std::string& name, const std::string& scenario) {
    return add_row(table, name, time_run(bench.baseline, scenario), time_run(CLOSIM_PROGRAM, scenario));
  };
  bench.at_least("speedup on llama3-405b-131k", compare("llama3-405b-131k", "llama3-405b-131k"), 4);

  const Timed theirs = time_run(bench.baseline, scenario_file("dense-128"));
  const Timed exact = time_run(CLOSIM_PROGRAM, scenario_file("dense-128"));
  const Timed rough = time_run(CLOSIM_PROGRAM, scenario_file("dense-128"), "tolerance=1%");
  bench.at_least("speedup on dense-128 with tolerance 1%", add_row(table, "dense-128, 1%", theirs, rough),
                 20);
  bench.at_most("its error, %", 100 * std::abs(rough.job_seconds / exact.job_seconds - 1), 1);

  double log_sum = 0;
  const Names names = {"dense-128", "cross-core-32k",  "meta-random",
                       "moe-37k",   "moe-100k-planes", "spray-faults-16k"};
  for (const std::string_view name : names) {
    const double speedup = name == names[0] ? add_row(table, std::string(name), theirs, exact)
                                            : compare(std::string(name), scenario_file(name));
    bench.at_least(fmt::format("speedup on {}", name), speedup, 3);
    log_sum += std::log(speedup);
  }
  bench.at_least("their geometric mean", std::exp(log_sum / size32(names)), 6);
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
