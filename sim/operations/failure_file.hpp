// Reads recorded failures: a CSV table, Slurm's node events, or the JSON of the InfiniteHBD trace.
#pragma once

#include "base/diagnostics.hpp"
#include "base/units.hpp"
#include "sim/analysis/goodput.hpp"

namespace closim::inline operations {

struct RecordedFailure {
  Duration at;
  std::optional<Duration> lasts;  // the scenario's, if the file gives none
  PartKind kind = PartKind::host;
  std::string part;
  std::optional<std::uint32_t> port = {};
  Location where = {};
};

struct FailureFile {
  std::filesystem::path path;
  std::vector<RecordedFailure> failures = {};  // at least one, in the order of time
  Duration span = {};                          // to its last event
};

FailureFile read_failure_file(const std::filesystem::path& path, const Location& named_at,
                              Warnings& warnings);

}  // namespace closim::inline operations
