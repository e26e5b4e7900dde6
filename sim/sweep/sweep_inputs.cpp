// The files that a sweep reads, and what tells whether a stored point still holds.
#include "sim/sweep/sweep_runner.hpp"

#include "base/hash.hpp"

namespace closim::inline sweep {
namespace {

// Points that differ only in numbers read the same files, so one of each group is enough to find them.
std::map<std::vector<std::string>, std::vector<std::uint32_t>> group_points(const SweepPlan& plan) {
  std::map<std::vector<std::string>, std::vector<std::uint32_t>> groups;
  for (std::uint32_t point = 0; point < plan.points(); ++point) {
    std::vector<std::string> values = plan.values_at(point);
    for (std::string& value : values) {
      const bool is_number = parse_json(value).value_or(Json()).is_number();
      if (is_number && !std::filesystem::exists(value)) value.clear();
    }
    groups[values].push_back(point);
  }
  return groups;
}

}  // namespace

// A group's fingerprint is of the files that its first readable point names, or else of why none can be read.
SweepInputs find_inputs(const ScenarioSource& source, const SweepPlan& plan) {
  SweepInputs inputs{{source.file}, std::vector<std::string>(plan.points())};
  Fingerprints fingerprints;
  std::map<std::string, InputError> errors;
  bool any_read = false;
  for (const auto& [values, points] : group_points(plan)) {
    std::uint64_t hash = 0;
    for (const std::uint32_t point : points) {
      try {
        const Paths files = read_scenario(source.at(plan, point)).inputs;
        any_read = true;
        std::ranges::copy_if(files, std::back_inserter(inputs.files),
                             [&](const auto& file) { return std::ranges::count(inputs.files, file) == 0; });
        hash = fingerprints.hash_files(files, {source.file});
        break;
      } catch (const InputError& error) {
        errors.try_emplace(error.what(), error);
        hash = hash_text(hash, error.what());
      }
    }
    for (const std::uint32_t point : points) inputs.fingerprints[point] = Fingerprints::text(hash);
  }
  if (!any_read && errors.size() == 1) throw InputError(errors.begin()->second);
  // A file that cannot be read as it is must not be overwritten either.
  for (const SweepAxis& axis : plan.axes)
    inputs.files.insert(inputs.files.end(), axis.values.begin(), axis.values.end());
  return inputs;
}

}  // namespace closim::inline sweep
