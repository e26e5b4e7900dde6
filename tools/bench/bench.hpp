// What the benchmark's suites share. Each suite prints a table, and checks its targets.
#pragma once

#include <nlohmann/json.hpp>

#include "base/format.hpp"
#include "tools/process/process.hpp"
#include "tools/report/table.hpp"

namespace closim::bench {

// The factor by which a time may pass a target such as "about a minute".
constexpr double about = 1.25;
constexpr double gibibyte = 1U << 30U;

// Of time and of peak memory.
struct Cost {
  double seconds;
  double bytes;
};

ProgramRun run_closim(std::vector<std::string> arguments, std::string_view input = {});
// As run_checked, but gives nothing if the program takes longer.
std::optional<ProgramRun> run_within(double seconds, std::vector<std::string> arguments);
// The result of the fastest of several runs of closim, by `field` of its `run` object.
nlohmann::json fastest(int runs, const std::string& field, std::vector<std::string> arguments,
                       std::string_view input = {});
// Runs a large study of docs/studies.md at its full size, and throws unless it prints what the page shows.
double minutes_of_page(const std::string& name);
// The path of one in scenarios/.
std::string scenario_file(std::string_view name);

inline std::string seconds_cell(double seconds) { return fmt::format("{:.3g} s", seconds); }

class Bench {
 public:
  void at_least(std::string_view what, double value, double target) {
    check(what, value, ">=", target, value >= target);
  }
  void at_most(std::string_view what, double value, double target) {
    check(what, value, "<=", target, value <= target);
  }
  [[nodiscard]] int misses() const { return misses_; }

  // Empty unless the user gives them.
  std::string htsim;      // the path of htsim_roce
  std::string uet_htsim;  // the path of htsim_uec
  std::string baseline;   // the path of an earlier release's closim, in the build folder of its sources

 private:
  void check(std::string_view what, double value, std::string_view relation, double target, bool met);

  int misses_ = 0;
};

void simgrid_suite(Bench& bench);
void scale_suite(Bench& bench);
void speed_suite(Bench& bench);
void paced_suite(Bench& bench);
void growth_suite(Bench& bench);
void opensm_suite(Bench& bench);
void faults_suite(Bench& bench);
void packet_suite(Bench& bench);
void engines_suite(Bench& bench);
void tolerance_suite(Bench& bench);
void steps_suite(Bench& bench);
void studies_suite(Bench& bench);
void goodput_suite(Bench& bench);
void tenants_suite(Bench& bench);
void sampling_suite(Bench& bench);
void inference_suite(Bench& bench);
void layout_suite(Bench& bench);
void walkthrough_suite(Bench& bench);
void python_suite(Bench& bench);
void explorer_suite(Bench& bench);
void build_suite(Bench& bench);

}  // namespace closim::bench
