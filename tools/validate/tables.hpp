// The measured tables of docs/reference/validation.md, each of which sets closim beside published figures.
#pragma once

#include "sim/scenario/scenario.hpp"

namespace closim::validate {

// One of this folder's YAML files.
Value read_measurements(const std::string& name);
Scenario scenario_in_text(const std::string& yaml, const std::string& name);

// Such as +3.8% for 0.038.
std::string signed_percent(double error);

// The error that is farthest from 0, with its sign.
double worst_error(const std::vector<double>& errors);

// Their count, median and worst.
std::string error_cells(const std::vector<double>& errors);

constexpr std::string_view summary_head =
    "| Error in | Rows | Median | Worst | Rows outside the fit | Median | Worst "
    "|\n|---|---|---|---|---|---|---|\n";

std::string summary_row(std::string_view what, const std::vector<double>& all,
                        const std::vector<double>& unfitted);

// One in which the fabric decides the result. contention.yaml and test_beds.yaml hold the set-ups.
struct MeasuredRatio {
  std::string source;
  std::string name;
  std::string assumed;
  std::vector<double> measured = {};   // one figure, or the two ends of a range
  std::vector<double> predicted = {};  // for each seed, sorted
  bool by_mean = false;                // as its source gives it; otherwise by the median

  [[nodiscard]] double typical() const {
    return by_mean ? std::reduce(predicted.begin(), predicted.end()) / size32(predicted)
                   : predicted[predicted.size() / 2];
  }
  // Against the middle of the measured range.
  [[nodiscard]] double error() const { return 2 * typical() / (measured.front() + measured.back()) - 1; }
};

// Runs the file's set-ups whose fabric has at most `most_gpus`. With no `engine`, each runs on its own.
std::vector<MeasuredRatio> run_contention(const std::string& file, std::string_view engine = {},
                                          std::uint32_t most_gpus = ~0U);
std::string contention_table(const std::vector<MeasuredRatio>& ratios);

// The flow engine against packets. An error is the larger time over the smaller, less one.
struct EngineGap {
  std::string group;
  double flow_s = 0;
  double packet_s = 0;
  double max_min_s = 0;

  [[nodiscard]] double error(double seconds) const {
    return std::max(seconds / packet_s, packet_s / seconds) - 1;
  }
};

// Of the scenarios of `random_cases.py shared`, from one seed up to another.
std::vector<EngineGap> run_shared_fabrics(std::uint32_t first_seed, std::uint32_t last_seed);
std::string shared_fabrics_table();
// Of neighbors.yaml.
std::string neighbors_table();

// Of planes, parts or power.
struct PublishedFigure {
  std::string source;
  std::string name;
  double published = 0;
  double predicted = 0;

  [[nodiscard]] double error() const { return predicted / published - 1; }
};

// The rate that is left when one plane of four is lost, on each engine.
std::vector<PublishedFigure> plane_loss_figures();
// Two tiers of eight planes against three tiers, in switches and optics.
std::vector<PublishedFigure> tier_figures();
std::vector<PublishedFigure> power_figures();
std::string designs_table();

// BookSim's dragonfly of 1,056 endpoints, as a list of cables.
std::string dragonfly_cables();
// The share of line rate that it carries, under uniform traffic or when each group sends to the next.
double dragonfly_rate(std::string_view routing, bool is_uniform, std::string_view engine);
// The times of NCCL's all-to-alls on Leonardo, in milliseconds.
std::vector<PublishedFigure> leonardo_figures(const std::string& reference);
std::string dragonflies_table(const std::string& reference);

// One of DeepEP's expert all-to-alls. dispatches.yaml holds the measurements.
struct PublishedDispatch {
  struct Times {
    double measured_s = 0;
    double predicted_s = 0;

    [[nodiscard]] double error() const { return predicted_s / measured_s - 1; }
  };

  std::string benchmark;
  std::uint32_t ep = 0;
  std::array<Times, 2> times = {};  // of the dispatch and of the combine
};

std::vector<PublishedDispatch> run_dispatches();
std::string dispatches_table(const std::vector<PublishedDispatch>& runs);

struct PublishedGoodput {
  std::string source;
  std::string name;
  std::string published;  // as its source gives it, which may be a bound or a range
  double predicted = 0;
  std::string independent;  // whether it does more than return its own inputs
};

// All interruptions, those of the network, and the goodput.
std::vector<PublishedGoodput> llama3_goodputs();
std::string goodputs_table();

// Shows the error of reusing step times.
struct ReuseCase {
  std::string_view name;
  std::string_view operations;  // as --set takes it
  std::string_view yaml;
};
std::span<const ReuseCase> reuse_cases();

// Goodput with a step simulated in every state, in the default number of them, and in as many as the
// largest jobs afford.
struct ReuseTrial {
  Goodput full;
  Goodput usual;
  Goodput fewest;
};
ReuseTrial try_reuse(const ReuseCase& trial, const std::string& duration);
std::string reuse_table();

}  // namespace closim::validate
