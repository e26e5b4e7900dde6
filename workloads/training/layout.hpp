// A layout: the keys of a training job that change how it is spread over its GPUs, and not what it computes.
#pragma once

#include "workloads/training/training_spec.hpp"

namespace closim::inline training {

enum class LayoutKey : std::uint8_t {
  tp,
  cp,
  pp,
  ep,
  expert_tp,
  virtual_stages,
  micro_batch,
  schedule,
  zero,
  shard,
  recompute,
  expert_overlap,
  rank_order
};
inline constexpr auto layout_key_names = std::to_array<std::string_view>(
    {"tp", "cp", "pp", "ep", "expert_tp", "virtual_stages", "micro_batch", "schedule", "zero", "shard",
     "recompute", "expert_overlap", "rank_order"});

// Each value is a count, or the index of a choice. A shard of 0 means all replicas, and a rank order has a
// digit for each dimension.
using Layout = PerEnum<LayoutKey, layout_key_names.size(), std::uint32_t>;

std::uint32_t rank_order_number(const RankOrder& order);

// Of a job's key, or of a mapping that holds only that key.
std::uint32_t read_layout_value(Section& training, LayoutKey key);
// As the job's key takes it, or empty for the default.
std::string layout_value_text(LayoutKey key, std::uint32_t value);

Layout layout_of(const TrainingSpec& spec);
// Keeps the job's GPUs and batch, so dp follows.
void apply_layout(const Layout& layout, TrainingSpec& spec);

}  // namespace closim::inline training
