#include "workloads/training/rank_groups.hpp"

namespace closim::inline training {
namespace {

// For each grouping, a number below the job's ranks that only the members of one group share.
using GroupKeys = std::array<std::uint32_t, training_groupings>;

GroupKeys group_keys(const TrainingSpec& spec, const RankLayout& layout, std::uint32_t rank) {
  const std::uint32_t tensor = layout.digit(rank, Dimension::tensor);
  const std::uint32_t context = layout.digit(rank, Dimension::context);
  const std::uint32_t inner = layout.digit(rank, Dimension::expert);
  const std::uint32_t outer = layout.digit(rank, Dimension::data);
  const std::uint32_t stage = layout.digit(rank, Dimension::pipeline);
  // The rank's number within its stage, as attention and as the experts count it.
  const std::uint32_t place =
      tensor + spec.tp * (context + spec.cp * (inner + layout.size(Dimension::expert) * outer));
  const std::uint32_t expert_place =
      spec.folds_experts() ? place : tensor + spec.tp * (inner + spec.ep * (context + spec.cp * outer));

  const std::uint32_t stage_ranks = spec.ranks / spec.pp;
  // Of a dimension with `size` digits that are `stride` apart, the member with digit 0.
  const auto first_along = [](std::uint32_t number, std::uint32_t stride, std::uint32_t size) {
    return number - number / stride % size * stride;
  };
  const std::uint32_t own = stage * stage_ranks;
  // Two stages that hold the same chunks count as one, of twice the ranks.
  const std::uint32_t mirror = spec.pp - 1 - stage;
  const std::uint32_t holders = spec.schedule->directions == 1
                                    ? own
                                    : (2 * std::min(stage, mirror) + (stage > mirror ? 1 : 0)) * stage_ranks;
  const std::uint32_t set = spec.expert_tp * spec.ep;
  const Replication rest = spec.replication();
  const Replication experts = spec.expert_replication();
  GroupKeys keys = {};
  keys[shard_grouping] = first_along(holders + place, spec.tp, rest.shard);
  keys[replica_grouping] = first_along(holders + place, spec.tp * rest.shard, rest.replicas / rest.shard);
  keys[context_grouping] = first_along(own + place, spec.tp, spec.cp);
  keys[tensor_grouping] = first_along(own + place, 1, spec.tp);
  keys[expert_grouping] = first_along(own + expert_place, spec.expert_tp, spec.ep);
  keys[expert_tensor_grouping] = first_along(own + expert_place, 1, spec.expert_tp);
  keys[expert_shard_grouping] = first_along(holders + expert_place, set, experts.shard);
  keys[expert_replica_grouping] =
      first_along(holders + expert_place, set * experts.shard, experts.replicas / experts.shard);
  return keys;
}

}  // namespace

std::vector<Grouping> group_ranks(const TrainingSpec& spec, std::uint32_t tp_size) {
  CLOSIM_ASSERT(spec.tp % tp_size == 0 && spec.expert_tp % tp_size == 0);
  const RankLayout layout = spec.layout();
  std::vector<GroupKeys> keys;
  for (std::uint32_t rank = 0; rank < spec.ranks; rank += tp_size)
    keys.push_back(group_keys(spec, layout, rank));
  std::vector<Grouping> groupings(training_groupings);
  for (std::uint32_t which = 0; which < (spec.experts_apart() ? training_groupings : expert_grouping);
       ++which) {
    std::vector<std::uint32_t> group_of_key(spec.ranks, TpGroupId::none);
    std::uint32_t groups = 0;
    for (const GroupKeys& own : keys) {
      if (group_of_key[own.at(which)] != TpGroupId::none) continue;
      group_of_key[own.at(which)] = groups;
      ++groups;
    }
    if (groups == keys.size()) continue;
    groupings[which] = Grouping::by(
        size32(keys), [&](std::uint32_t member) { return group_of_key[keys[member].at(which)]; });
  }
  return groupings;
}

}  // namespace closim::inline training
