// The folder that a sweep fills. A point's file appears whole or not at all, so a sweep can resume, and
// shards can share.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "sim/analysis/result_json.hpp"
#include "sim/sweep/sweep_inputs.hpp"

namespace closim::inline sweep {

// The key that marks an error which another machine might not have. Such an error is not stored.
constexpr const char* of_this_machine = "of_this_machine";

class SweepFolder {
 public:
  // Starts the folder, or checks that it is of this very sweep. Throws an InputError at `named_at` if it is
  // not.
  SweepFolder(std::filesystem::path path, Location named_at, const ScenarioSource& source,
              const SweepPlan& plan, const SweepInputs& inputs);

  // A result, or an object with the `error` that the point ended in. Nothing if its file is missing or
  // damaged, or comes from another version or other input files.
  [[nodiscard]] std::optional<Json> load(std::uint32_t point) const;
  // An outdated result moves to the folder `earlier`. Several threads may store at once.
  void store(std::uint32_t point, Json result);
  // Of those among these missing points that have an outdated result.
  [[nodiscard]] Warnings warn_of_outdated(const std::vector<std::uint32_t>& missing) const;
  void write(const std::filesystem::path& name, std::string_view text) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  static std::filesystem::path file_of(std::uint32_t point);

  std::filesystem::path path_;
  Location named_at_;
  std::vector<std::string> fingerprints_;
  std::mutex mutex_;
  std::map<std::uint32_t, std::string> unstored_errors_;
};

}  // namespace closim::inline sweep
