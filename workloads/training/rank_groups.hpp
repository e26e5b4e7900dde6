// The communicators of a training job.
#pragma once

#include "workloads/training/training_spec.hpp"

namespace closim::inline training {

// The groupings that a training program's collectives name. Of the ranks that hold the same parameters, those
// of a `shard` group divide one copy among them, and those of a `replica` group hold the same shard.
enum TrainingGrouping : std::uint32_t {
  shard_grouping,
  replica_grouping,
  context_grouping,
  tensor_grouping,
  expert_grouping,
  expert_tensor_grouping,
  expert_shard_grouping,
  expert_replica_grouping,
  training_groupings
};

inline Op collective_op(Purpose purpose, TrainingGrouping grouping, Collective collective, Bytes size) {
  return {.kind = OpKind::collective,
          .purpose = purpose,
          .collective = collective,
          .grouping = grouping,
          .size = size};
}

// Of TP groups of `tp_size` ranks, which divides both tp and expert_tp. A grouping whose groups would have
// one member each is left empty.
std::vector<Grouping> group_ranks(const TrainingSpec& spec, std::uint32_t tp_size);

}  // namespace closim::inline training
