// Reads and writes the configuration files of NVIDIA's mig-parted (its api/spec/v1/spec.go).
#pragma once

#include "workloads/mig/mig_plan.hpp"

namespace closim::inline mig {

struct PartedEntry {
  std::vector<std::uint32_t> gpus;
  MigLayout layout;

  bool operator==(const PartedEntry&) const = default;
};

// Reads the entry's `file`, which may be a ConfigMap, and its `config`. Skips the parts whose device-filter
// names other GPU models.
std::vector<PartedEntry> read_mig_parted(Section& entry, const MigFamily& family, std::uint32_t gpus);

// A file with one config for each way that hosts are sliced.
std::string write_mig_parted(const MigPlan& plan);

// There is at least one. Their values have their lines in the outer file.
std::vector<Value> find_parted_files(const std::string& text, const std::string& source);

}  // namespace closim::inline mig
