#include "workloads/jobs/straddling.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "workloads/collectives/by_site.hpp"

namespace closim::inline jobs {

std::vector<std::uint32_t> group_segments(const JobSpec& job) {
  const NvlinkDomain domain = job.placement.domain;
  std::vector<std::uint32_t> segments;
  if (!job.placement.slice.empty()) return segments;
  if (const auto* const training = std::get_if<TrainingSpec>(&job.work)) {
    for (const std::uint32_t span : training->group_spans()) segments.push_back(domain.segment_for(span));
  }
  const auto* const collective = std::get_if<CollectiveSpec>(&job.work);
  if (collective != nullptr && domain.is_rack && collective->groups().span() < collective->ranks)
    segments.push_back(domain.segment_for(static_cast<std::uint32_t>(collective->groups().span())));
  std::erase(segments, 1U);
  segments.erase(std::unique(segments.begin(), segments.end()), segments.end());
  return segments;
}

std::vector<std::uint32_t> wanted_segments(const JobSpec& job) {
  if (job.placement.chooses_segments()) return group_segments(job);
  return job.placement.segment ? std::vector{*job.placement.segment} : std::vector<std::uint32_t>();
}

std::uint32_t replica_ranks(const JobSpec& job) {
  const auto* const training = std::get_if<TrainingSpec>(&job.work);
  if (training == nullptr) return 1;
  const RankLayout layout = training->layout();
  const std::uint32_t stride = layout.stride(Dimension::data);
  return stride * layout.size(Dimension::data) == training->ranks ? stride : 1;
}

void warn_of_split_replicas(const JobSpec& job, const JobContext& context) {
  const std::uint32_t together = job.placement.together;
  for (std::uint32_t first = 0; together > 1 && first < context.gpus.size(); first += together) {
    if (!spans_sites(context.fabric, context.gpus.subspan(first, together))) continue;
    return context.warnings.add(
        "replica-spans-sites",
        fmt::format("The sites have no room for job {} in whole replicas of {}, so some of a replica's own "
                    "traffic crosses between them. Lower dp, or resize the sites.",
                    quote(job.name), format_count(together, "GPU")),
        job.placement.where);
  }
}

}  // namespace closim::inline jobs
