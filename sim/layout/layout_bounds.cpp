// Orders a job's layouts by a lower bound that takes microseconds to find.
#include "sim/layout/bounds.hpp"

#include "base/parallel.hpp"
#include "workloads/training/compute_bound.hpp"

namespace closim::inline layout {
namespace {

// For layouts with the same tp and cp.
void bound_alike(const LayoutSpace& space, const JobContext& context, std::span<BoundedLayout> candidates) {
  TrainingSpec spec = space.training();
  // The overlap of some frameworks follows zero, and a bound may assume the best.
  spec.overlap = spec.overlap || !space.states("overlap");
  std::map<std::array<std::uint32_t, 3>, FoldedAllreduces> folded;
  std::map<std::array<std::uint32_t, 6>, ComputeBound> bounds;
  for (BoundedLayout& candidate : candidates) {
    apply_layout(candidate.layout, spec);
    const std::uint32_t stride = spec.layout().stride(Dimension::tensor);
    const auto [allreduces, is_new] = folded.try_emplace({spec.expert_tp, spec.micro_batch, stride});
    if (is_new) allreduces->second = fold_allreduces(spec, context);
    const std::array key = {
        spec.expert_tp, spec.micro_batch, stride, spec.ep, candidate.layout[LayoutKey::recompute],
        spec.chunks()};
    candidate.bound_s =
        bounds.try_emplace(key, spec, context.host.gpu, allreduces->second).first->second.step_seconds(spec);
  }
}

}  // namespace

std::vector<BoundedLayout> bound_by_compute(const LayoutSpace& space, const Cluster& cluster) {
  std::vector<BoundedLayout> candidates;
  std::vector<std::size_t> firsts;
  for (const Layout& layout : space.list()) {
    if (candidates.empty() || layout[LayoutKey::tp] != candidates.back().layout[LayoutKey::tp] ||
        layout[LayoutKey::cp] != candidates.back().layout[LayoutKey::cp])
      firsts.push_back(candidates.size());
    candidates.push_back({0, layout});
  }
  firsts.push_back(candidates.size());
  const std::vector<GpuId> gpus = place_ranks(cluster, space.scenario())[space.job()];
  const HostSpec host = space.host_on(cluster, gpus);
  parallel_for(size32(firsts) - 1, [&](std::uint32_t run) {
    Warnings ignored;
    bound_alike(space, {cluster.fabric(), host, gpus, cluster.message_costs(host.gpu), 0, ignored},
                std::span(candidates).subspan(firsts[run], firsts[run + 1] - firsts[run]));
  });
  std::ranges::sort(candidates);
  return candidates;
}

}  // namespace closim::inline layout
