// The collectives between replicas: gathers of weights and reductions of gradients, bucket by bucket. Under
// ZeRO 3 it follows PyTorch's FSDP2: each layer is gathered one layer ahead of its use, and with hybrid
// sharding each shard's gradient is then all-reduced on a stream of its own.
#pragma once

#include "workloads/training/op_writer.hpp"
#include "workloads/training/rank_groups.hpp"
#include "workloads/training/slice.hpp"

namespace closim::inline training {

class DataParallel {
 public:
  struct Bucket {
    Slice slice;
    std::uint32_t calls = 1;  // its collectives are cut into so many
    OpId gathered = {};       // the all-gather at the step's start
  };

  // `passes` are one stage's, and `cut` is the whole model's chunks.
  DataParallel(const TrainingSpec& spec, const std::vector<Slice>& cut, const std::vector<Pass>& passes,
               OpWriter& ops);

  [[nodiscard]] const std::vector<Bucket>& buckets(std::uint32_t chunk) const {
    return chunks_.at(chunk).buckets;
  }
  // Whether a pass must wait for each bucket's weights, and whether it reduces each bucket's gradients.
  [[nodiscard]] bool awaits_weights(const Pass& pass) const;
  [[nodiscard]] bool reduces_gradients(const Pass& pass) const;

  // In each of these, `frontier` is what the GPU's next compute waits for.
  void start_step(OpIds& frontier);
  void await_weights(const Pass& pass, std::uint32_t bucket, OpIds& frontier);
  void reduce_gradients(const Pass& pass, std::uint32_t bucket, OpIds& frontier);
  void finish_step(OpIds& frontier);

 private:
  struct Chunk {
    std::vector<Bucket> buckets = {};
    std::uint32_t first_microbatch = 0;
    std::uint32_t last_microbatch = 0;
  };
  // The routed experts, or the rest.
  struct ParameterSet {
    double (*held)(const TrainingSpec& spec, const Slice& slice);
    Replication replication;
    TrainingGrouping shards;
    TrainingGrouping replicas;
  };
  struct Reduction {
    const Bucket* bucket;
    bool last;  // of the step
    OpIds after;
  };

  [[nodiscard]] bool reduces_at_end() const { return !spec_.overlap && spec_.zero_within_step() < 2; }
  void add_collective(CollectiveOp op, TrainingGrouping grouping, double bytes, const Bucket& bucket,
                      OpIds after, OpId& stream);
  void gather(const Bucket& bucket, const OpIds& after);
  void reduce(const Reduction& reduction);
  void reduce_deferred();
  void join_streams(OpIds& frontier) const;

  const TrainingSpec& spec_;
  OpWriter& ops_;
  std::vector<ParameterSet> sets_;  // that have more than one replica
  std::map<std::uint32_t, Chunk> chunks_;
  // The last collective on each of the two streams.
  OpId shard_stream_;
  OpId replica_stream_;
  OpIds previous_bucket_start_;
  std::optional<Reduction> deferred_;  // so that the next layer's gather goes first
};

}  // namespace closim::inline training
