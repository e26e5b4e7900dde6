// The `mig` part of a scenario: how each GPU is sliced.
#pragma once

#include "topology/fabric/fabric.hpp"
#include "workloads/mig/layout.hpp"

namespace closim::inline mig {

struct MigPlan {
  const MigFamily* family = nullptr;
  std::uint32_t gpus_per_host = 1;
  std::vector<MigLayout> layouts = {{}};          // each once; the first is the whole GPU
  IdVector<GpuId, std::uint16_t> layout_of = {};  // empty if the scenario slices nothing
  std::vector<std::filesystem::path> files = {};

  [[nodiscard]] const MigLayout& layout(GpuId gpu) const {
    return layouts[gpu.value < layout_of.size() ? layout_of[gpu] : 0];
  }
  // By the profile's name.
  [[nodiscard]] std::map<std::string, std::uint32_t> counts(const MigLayout& layout) const;
  [[nodiscard]] std::map<std::string, std::uint32_t> totals() const;
  [[nodiscard]] std::uint32_t sliced_gpus() const;

  void assign(std::span<const std::uint32_t> hosts, std::span<const std::uint32_t> gpus,
              const MigLayout& layout);
};

const Schema& mig_schema();

// A later entry replaces an earlier one on the GPUs that they share.
MigPlan read_mig(std::vector<Section> entries, const HostSpec& host, std::uint32_t hosts);

// `slices` maps profiles' names to counts.
MigLayout read_slices(const MigFamily& family, const Value& slices);

// The GPUs that jobs can have, by profile. Whole GPUs are under the empty name.
using GpuPools = std::map<std::string, std::vector<GpuId>>;

// Adds each slice to the fabric as a GPU of its own.
GpuPools cut_slices(const MigPlan& plan, Fabric& fabric);

}  // namespace closim::inline mig
