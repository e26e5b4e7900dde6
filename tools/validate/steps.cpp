#include "tools/validate/steps.hpp"

#include <fmt/core.h>
#include <cmath>
#include <memory>

#include "base/input_file.hpp"
#include "base/overrides.hpp"
#include "sim/study/fit.hpp"
#include "sim/study/job_timer.hpp"
#include "workloads/training/cost_model.hpp"

namespace closim {
namespace {

Scenario scenario_of(const Value& document) { return read_scenario({document, {}, "step"}); }

PublishedStep describe(const Value& source, const Value& run) {
  PublishedStep step{source.find("source")->text, run.find("name")->text, source.find("gpu")->text,
                     run.find("fit") != nullptr};
  step.document = parse_yaml("jobs: [{}]", step.name);
  step.document.put("fabric", *source.find("fabric")).put("gpus", *run.find("gpus"));
  if (const Value* const network = source.find("network")) step.document.put("network", *network);
  Value& training = step.document.find("jobs")->children.front().put("training", *source.find("training"));
  for (const Value& key : run.find("training")->children) training.put(key.key, key);
  const Scenario scenario = scenario_of(step.document);
  const auto& spec = std::get<TrainingSpec>(scenario.jobs.front().work);
  step.gpus = spec.ranks;
  const Value* const seconds = run.find("seconds");
  step.measured_s = seconds != nullptr
                        ? std::stod(seconds->text)
                        : model_flops(spec) / spec.ranks / std::stod(run.find("tflops")->text) / 1e12;
  return step;
}

// The same pipeline with one replica. The rest add nearly the same time whatever the GPU's speed.
std::unique_ptr<JobTimer> one_replica(Value document) {
  const TrainingSpec spec = std::get<TrainingSpec>(scenario_of(document).jobs.front().work);
  apply_override(document, fmt::format("fabric.gpus={}", spec.ranks / spec.dp), "fit");
  apply_override(document, "jobs.0.training.dp=1", "fit");
  apply_override(document, fmt::format("jobs.0.training.global_batch={}", spec.global_batch / spec.dp),
                 "fit");
  return std::make_unique<JobTimer>(scenario_of(document));
}

}  // namespace

std::vector<PublishedStep> run_steps(std::uint32_t most_gpus) {
  const std::string path = MEASUREMENTS "/steps.yaml";
  const Value sources = parse_yaml(read_text_file(path, {path}), path);
  std::vector<PublishedStep> steps;
  for (const Value& source : sources.children) {
    for (const Value& run : source.find("runs")->children) {
      PublishedStep step = describe(source, run);
      if (step.gpus > most_gpus) continue;
      JobTimer timer(scenario_of(step.document));
      step.predicted_s = timer.time(timer.gpu()).seconds();
      steps.push_back(std::move(step));
    }
  }
  return steps;
}

GpuSpec fit_steps(const std::vector<PublishedStep>& steps, const std::string& gpu) {
  struct Case {
    std::unique_ptr<JobTimer> timer;
    double replicas_s;
    double measured_s;
  };
  std::vector<Case> cases;
  for (const PublishedStep& step : steps) {
    if (!step.fitted || step.gpu != gpu) continue;
    std::unique_ptr<JobTimer> timer = one_replica(step.document);
    const double replicas_s = step.predicted_s - timer->time(timer->gpu()).seconds();
    cases.push_back({std::move(timer), replicas_s, step.measured_s});
  }
  return fit_gpu(cases.front().timer->gpu(), compute_parameters(), [&](const GpuSpec& trial) {
    std::vector<double> residuals;
    residuals.reserve(cases.size());
    for (const Case& one : cases)
      residuals.push_back(std::log((one.timer->time(trial).seconds() + one.replicas_s) / one.measured_s));
    return residuals;
  });
}

}  // namespace closim
