// closim beside published training runs.
#pragma once

#include "sim/scenario/scenario.hpp"

namespace closim::validate {

constexpr std::array<std::string_view, 3> step_kinds = {"dense", "sharded", "expert"};

struct PublishedStep {
  std::string source;
  std::string name;
  std::string kind;
  std::string figures;  // the catalog entry whose figures it tests
  bool fitted = false;
  bool model_fitted = false;  // some run of its model is, on any GPU
  Value document = {};        // its scenario
  TrainingSpec spec = {};
  GpuSpec gpu = {};
  double measured_s = 0;
  double predicted_s = 0;

  [[nodiscard]] double error() const { return predicted_s / measured_s - 1; }
};

Scenario step_scenario(const Value& document);

// Without their predictions.
std::vector<PublishedStep> published_steps();

// Leaves out the runs whose ranks together run more than `most_operations`.
std::vector<PublishedStep> run_steps(double most_operations = 1e18);

struct FittedFigures {
  std::string gpu;
  std::vector<GpuParameter> parameters;
  GpuSpec values;
};

// Fits the catalog's figures for compute to the runs that steps.yaml marks.
std::vector<FittedFigures> fit_steps();

// Where the layouts that Meta and DeepSeek published rank among closim's.
std::string layouts_table();

}  // namespace closim::validate
