#include "workloads/training/memory.hpp"

#include <algorithm>

#include "workloads/training/cost_model.hpp"

namespace closim {
namespace {

// Adam keeps a 4-byte copy of each weight, and two moments.
constexpr double optimizer_bytes = 12;

}  // namespace

MemoryNeed memory_need(const TrainingSpec& spec, const GpuSpec& gpu) {
  const CostModel costs(spec, gpu);
  const std::vector<Slice> cut = cut_model(spec.model.layers, spec.pp * spec.virtual_stages);
  MemoryNeed most;
  for (std::uint32_t stage = 0; stage < spec.pp; ++stage) {
    MemoryNeed need;
    for (std::uint32_t chunk = 0; chunk < spec.virtual_stages; ++chunk) {
      const Slice& slice = cut[chunk * spec.pp + stage];
      const auto held = [&](std::uint32_t sharded_from) {
        return spec.zero < sharded_from
                   ? costs.shared_parameters(slice) + costs.expert_parameters(slice)
                   : (costs.shared_parameters(slice) + costs.expert_parameters(slice) * spec.ep) /
                         spec.replicas();
      };
      need.optimizer += optimizer_bytes * held(1);
      need.weights += spec.gradient_bytes * held(2) + weight_bytes * held(3);
    }
    double kept = 0;
    for (const Pass& pass : stage_schedule(stage, spec.pp, spec.virtual_stages, spec.microbatches())) {
      kept += (pass.forward ? 1 : -1) * costs.kept_bytes(cut[pass.chunk * spec.pp + stage]);
      need.activations = std::max(need.activations, kept);
    }
    if (need.total() > most.total()) most = need;
  }
  return most;
}

}  // namespace closim
