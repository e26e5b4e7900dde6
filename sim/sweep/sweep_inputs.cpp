#include "sim/sweep/sweep_inputs.hpp"

#include <fmt/core.h>
#include <map>
#include <nlohmann/json.hpp>

#include "base/byte_stream.hpp"
#include "base/hash.hpp"
#include "sim/analysis/result_json.hpp"

namespace closim::inline sweep {
namespace {

using Paths = std::vector<std::filesystem::path>;

std::uint64_t hash_text(std::uint64_t state, std::string_view text) {
  for (const char c : text) state = hash(state, static_cast<unsigned char>(c));
  return state;
}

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

class InputFinder {
 public:
  InputFinder(const ScenarioSource& source, const SweepPlan& plan) : source_(source), plan_(plan) {}

  // Of the files that the first readable point names, or else of why none can be read.
  std::uint64_t hash_group(const std::vector<std::uint32_t>& points) {
    std::uint64_t of_errors = 0;
    for (const std::uint32_t point : points) {
      try {
        return hash_files(read_scenario(source_.at(plan_, point)).inputs);
      } catch (const InputError& error) {
        errors_.try_emplace(error.what(), error);
        of_errors = hash_text(of_errors, error.what());
      }
    }
    return of_errors;
  }

  // Throws the error of every point, if they have only one.
  [[nodiscard]] Paths files() const {
    if (!any_read_ && errors_.size() == 1) throw InputError(errors_.begin()->second);
    Paths files;
    for (const auto& [file, content] : contents_) files.push_back(file);
    return files;
  }

 private:
  // The scenario's own file is left out, so that a changed comment costs nothing.
  std::uint64_t hash_files(const Paths& files) {
    any_read_ = true;
    std::uint64_t state = 0;
    for (const std::filesystem::path& file : files) {
      const auto [entry, is_new] = contents_.try_emplace(file);
      if (file == source_.file) continue;
      if (is_new) {
        ByteStream bytes(file, {file.string()}, ~std::uint64_t{0});
        for (auto block = bytes.next_block(); !block.empty(); block = bytes.next_block())
          entry->second = hash_text(entry->second, block);
      }
      state = hash(state, entry->second);
    }
    return state;
  }

  const ScenarioSource& source_;
  const SweepPlan& plan_;
  std::map<std::filesystem::path, std::uint64_t> contents_;
  std::map<std::string, InputError> errors_;
  bool any_read_ = false;
};

}  // namespace

SweepInputs find_inputs(const ScenarioSource& source, const SweepPlan& plan) {
  InputFinder finder(source, plan);
  std::vector<std::string> fingerprints(plan.points());
  for (const auto& [values, points] : group_points(plan)) {
    const std::string fingerprint = fmt::format("{} {:016x}", closim_version(), finder.hash_group(points));
    for (const std::uint32_t point : points) fingerprints[point] = fingerprint;
  }
  SweepInputs inputs{finder.files(), std::move(fingerprints)};
  // A file that cannot be read as it is must not be overwritten either.
  for (const SweepAxis& axis : plan.axes)
    inputs.files.insert(inputs.files.end(), axis.values.begin(), axis.values.end());
  return inputs;
}

}  // namespace closim::inline sweep
