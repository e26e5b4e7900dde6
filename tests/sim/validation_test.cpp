#include <algorithm>
#include <cmath>

#include "support/catch.hpp"
#include "support/reference.hpp"
#include "tools/validate/steps.hpp"
#include "tools/validate/sweeps.hpp"

namespace closim {
namespace {

TEST_CASE("collectives match the published nccl-tests sweeps") {
  if (!has_reference("nccl-tests")) return;
  const std::vector<Sweep> sweeps = run_sweeps(reference("nccl-tests"));
  const SweepErrors errors = errors_of(sweeps, true);
  CHECK(median_error(errors.peak) <= 0.05);
  CHECK(median_error(errors.time) <= 0.15);
  CHECK(median_error(errors.small_time) <= 0.30);
  CHECK(3 * errors_of(sweeps, false).peak.size() >= errors.peak.size());
  for (const Sweep& sweep : sweeps) {
    CAPTURE(sweep.file, sweep.test);
    if (sweep.exempt.empty())
      CHECK(std::abs(peak_error(sweep.rows)) <= (sweep.file.starts_with("h100_128n") ? 0.20 : 0.15));
  }
}

// `tools/dev validate` runs the larger ones too.
TEST_CASE("step times on up to 2,048 GPUs match the published ones") {
  std::vector<double> all;
  std::vector<double> unfitted;
  for (const PublishedStep& step : run_steps(2048)) {
    CAPTURE(step.source, step.name, step.gpus);
    CHECK(std::abs(step.error()) <= (step.source == "DeepSeek" ? 0.20 : 0.15));
    all.push_back(step.error());
    if (!step.fitted) unfitted.push_back(step.error());
  }
  CHECK(median_error(all) <= 0.05);
  CHECK(median_error(unfitted) <= 0.08);
  CHECK(3 * unfitted.size() >= all.size());
}

}  // namespace

}  // namespace closim
