#include "tools/validate/steps.hpp"

#include "sim/calibration/size_sweep.hpp"
#include "tools/validate/tables.hpp"
#include "workloads/training/stage_program.hpp"

namespace closim::validate {
namespace {

double measured_seconds(const Value& run, const TrainingSpec& spec) {
  if (const Value* const seconds = run.find("seconds")) return std::stod(seconds->text);
  if (const Value* const tflops = run.find("tflops"))
    return model_flops(spec) / spec.ranks / std::stod(tflops->text) / 1e12;
  return 1.0 * spec.global_batch * spec.sequence / spec.ranks / std::stod(run.find("tokens")->text);
}

// Models that differ only in their count of layers, or in their vocabulary, count as one.
auto layer_shape(const Model& model) {
  return std::tuple(model.hidden, model.heads, model.experts, model.shared_width(model.layers - 1, 1));
}

PublishedStep describe(const Value& source, const Value& run) {
  PublishedStep step{source.find("source")->text, run.find("name")->text, source.find("kind")->text,
                     source.find("figures")->text, run.find("fit") != nullptr};
  step.document = parse_yaml("jobs: [{}]", step.name);
  step.document.put("fabric", *source.find("fabric")).put("gpus", *run.find("gpus"));
  if (const Value* const network = source.find("network")) step.document.put("network", *network);
  Value& job = step.document.find("jobs")->children.front();
  Value& training = job.put("training", *source.find("training"));
  for (const Value& key : run.find("training")->children) training.put(key.key, key);
  const Scenario scenario = step_scenario(step.document);
  step.spec = spec_of<TrainingSpec>(*scenario.jobs.front().work);
  step.gpu = step.spec.software.running_on(scenario.fabric.host.gpu);
  step.measured_s = measured_seconds(run, step.spec);
  return step;
}

}  // namespace

Scenario step_scenario(const Value& document) { return read_scenario({document, {}, "step"}); }

std::vector<PublishedStep> published_steps() {
  const Value file = read_measurements("steps.yaml");
  std::vector<PublishedStep> steps;
  for (const Value& source : file.find("sources")->children) {
    for (const Value& run : source.find("runs")->children) steps.push_back(describe(source, run));
  }
  for (PublishedStep& step : steps)
    step.model_fitted = std::ranges::any_of(steps, [&](const PublishedStep& other) {
      return other.fitted && layer_shape(other.spec.model) == layer_shape(step.spec.model);
    });
  return steps;
}

std::vector<PublishedStep> run_steps(double most_operations) {
  std::vector<PublishedStep> steps = published_steps();
  std::erase_if(steps, [&](const PublishedStep& step) {
    return operations_in(step.spec) * step.spec.ranks / step.spec.pp > most_operations;
  });
  for (PublishedStep& step : steps)
    step.predicted_s = JobTimer(step_scenario(step.document)).time(step.gpu).seconds();
  return steps;
}

}  // namespace closim::validate
