#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <map>

#include "base/input_file.hpp"
#include "support/catch.hpp"
#include "support/reference.hpp"
#include "tools/validate/steps.hpp"
#include "tools/validate/sweeps.hpp"
#include "tools/validate/tables.hpp"
#include "workloads/training/sizes.hpp"

namespace closim::tests {
namespace {

using namespace validate;

std::string validation_page() { return read_text_file(TEST_DATA "/../../docs/reference/validation.md", {}); }

TEST_CASE("collectives match the published nccl-tests sweeps") {
  require_reference("nccl-tests");
  const std::vector<Sweep> sweeps = run_sweeps(reference("nccl-tests"));
  const SweepErrors errors = errors_of(sweeps, true);
  CHECK(validation_page().find(sweeps_table(sweeps)) != std::string::npos);
  CHECK(median_error(errors.peak) <= 0.05);
  CHECK(median_error(errors.time) <= 0.15);
  CHECK(median_error(errors.small_time) <= 0.15);
  // Outside the fit, only three logs have small sizes.
  CHECK(median_error(errors_of(sweeps, false).small_time) <= 0.25);
  CHECK(3 * errors_of(sweeps, false).peak.size() >= errors.peak.size());
  for (const Sweep& sweep : sweeps) {
    CAPTURE(sweep.file, sweep.test);
    // This cluster is 15% slower than others with the same hardware.
    CHECK(std::abs(peak_error(sweep.rows)) <= (sweep.file.starts_with("h100_10n_8g") ? 0.20 : 0.15));
  }
}

// A model with no contention gives 1 in every row. Each row that the manual gives another figure pins that
// figure.
TEST_CASE(
    "under contention, each ratio is what the manual says, and the test beds' are near the measured ones") {
  const auto [file, block] = GENERATE(
      table<std::string, std::string>({{"contention.yaml", "contention"}, {"test_beds.yaml", "beds"}}));
  const std::string page = validation_page();
  const std::vector<MeasuredRatio> ratios = run_contention(file);
  std::vector<double> errors;
  for (const MeasuredRatio& ratio : ratios) {
    CAPTURE(ratio.source, ratio.name);
    const std::size_t row = page.find("| " + ratio.name + " |", page.find("<!-- " + block + " -->"));
    REQUIRE(row != std::string::npos);
    const double claimed = std::stod(std::string(split(std::string_view(page).substr(row), '|').at(5))) / 100;
    CHECK(std::abs(ratio.error() - claimed) <= 0.001);
    errors.push_back(ratio.error());
  }
  CHECK(ratios.size() >= 13);
  if (block == "beds") CHECK(median_error(errors) <= 0.15);
}

TEST_CASE("where jobs share a lossless fabric, the flow engine is near the packet engine") {
  std::vector<double> errors;
  for (const EngineGap& gap : run_shared_fabrics(0, 11)) {
    if (gap.group == "PFC" || gap.group == "Credits") errors.push_back(gap.error(gap.flow_s));
  }
  REQUIRE(errors.size() >= 6);
  CHECK(median_error(errors) <= 0.1);
  CHECK(worst_error(errors) <= 1);
}

TEST_CASE("the loss of a plane, the parts of two tiers and the power of optics match the published figures") {
  for (const auto& [figures, tolerance] :
       {std::pair(plane_loss_figures(), 0.02), {tier_figures(), 1e-9}, {power_figures(), 0.2}}) {
    for (const PublishedFigure& figure : figures) {
      CAPTURE(figure.name);
      // The source names no switch for this row.
      const bool assumed = figure.name == "With CPO and two tiers: the network";
      CHECK_THAT(figure.predicted, near(figure.published, assumed ? 0.4 : tolerance));
    }
  }
}

// `tools/dev validate` runs the longer ones too.
TEST_CASE("the step times of the shorter published runs match, on fitted models and on others") {
  const std::string page = validation_page();
  const std::vector<PublishedStep> steps = run_steps(1.5e6);
  for (const std::string_view kind : step_kinds) {
    std::vector<double> all;
    std::vector<double> unfitted;
    for (const PublishedStep& step : steps) {
      if (step.kind != kind) continue;
      CAPTURE(step.source, step.name, step.spec.ranks);
      CHECK(std::abs(step.error()) <= (kind == "dense" ? 0.15 : 0.25));
      const std::string cells = fmt::format("| {:.2f} | {:.2f} | {} |", step.measured_s, step.predicted_s,
                                            signed_percent(step.error()));
      CHECK(page.find(cells) != std::string::npos);
      all.push_back(step.error());
      if (!step.model_fitted) unfitted.push_back(step.error());
    }
    CAPTURE(kind);
    REQUIRE(unfitted.size() >= 3);
    CHECK(median_error(all) <= (kind == "dense" ? 0.05 : 0.10));
    CHECK(median_error(unfitted) <= (kind == "dense" ? 0.05 : 0.10));
  }
}

TEST_CASE("every published run fits its GPUs' memory, and at least half of each kind are outside the fit") {
  std::map<std::string, int> more_outside;
  for (const PublishedStep& step : published_steps()) {
    CAPTURE(step.source, step.name, step.spec.ranks);
    CHECK(memory_need(step.spec, step.gpu).total() <= step.gpu.memory.real());
    more_outside[step.kind] += step.fitted ? -1 : 1;
  }
  for (const std::string_view kind : step_kinds) CHECK(more_outside.at(std::string(kind)) >= 0);
}

}  // namespace

}  // namespace closim::tests
