#include "workloads/training/data_parallel.hpp"

#include "workloads/training/sizes.hpp"

namespace closim::inline training {
namespace {

std::vector<DataParallel::Bucket> cut_buckets(const TrainingSpec& spec, const Slice& chunk,
                                              std::uint32_t chunks_on_stage) {
  const double asked = spec.framework->buckets(
      {held_parameters(spec, chunk) + held_expert_parameters(spec, chunk), chunk.layers,
       spec.replication().replicas, chunks_on_stage, chunk.embedding, spec.overlap});
  const auto count = static_cast<std::uint32_t>(std::clamp(asked, 1.0, 1e6));
  const std::vector<Slice> slices =
      spec.zero == 3 ? single_layers(chunk) : subdivide(chunk, spec.overlap ? count : 1);
  std::vector<DataParallel::Bucket> buckets;
  buckets.reserve(slices.size());
  for (const Slice& slice : slices) buckets.push_back({slice, spec.zero == 3 ? 1 : count / size32(slices)});
  return buckets;
}

}  // namespace

DataParallel::DataParallel(const TrainingSpec& spec, const std::vector<Slice>& cut,
                           const std::vector<Pass>& passes, OpWriter& ops)
    : spec_(spec), ops_(ops) {
  if (spec.replication().replicas > 1)
    sets_.push_back({held_parameters, spec.replication(), shard_grouping, replica_grouping});
  if (spec.experts_apart() && spec.expert_replication().replicas > 1)
    sets_.push_back(
        {held_expert_parameters, spec.expert_replication(), expert_shard_grouping, expert_replica_grouping});
  for (const Pass& pass : passes) {
    Chunk& chunk = chunks_.try_emplace(pass.chunk, Chunk{.first_microbatch = pass.microbatch}).first->second;
    if (makes_weight_gradient(pass.kind)) chunk.last_microbatch = pass.microbatch;
  }
  for (auto& [number, chunk] : chunks_) chunk.buckets = cut_buckets(spec, cut[number], size32(chunks_));
}

bool DataParallel::awaits_weights(const Pass& pass) const {
  if (sets_.empty() || spec_.zero == 0) return false;
  if (spec_.zero_within_step() == 3) return pass.kind != PassKind::weight_gradient;
  return spec_.overlap && pass.kind == PassKind::forward &&
         pass.microbatch == chunks_.at(pass.chunk).first_microbatch;
}

bool DataParallel::reduces_gradients(const Pass& pass) const {
  return !sets_.empty() && makes_weight_gradient(pass.kind) && !reduces_at_end() &&
         (spec_.zero_within_step() >= 2 || pass.microbatch == chunks_.at(pass.chunk).last_microbatch);
}

void DataParallel::add_collective(CollectiveOp op, TrainingGrouping grouping, double bytes,
                                  const Bucket& bucket, OpIds after, OpId& stream) {
  if (bytes == 0) return;
  const Op call = collective_op(Purpose::data, grouping,
                                {.op = op, .algorithm = spec_.data_algorithm, .repeats = bucket.calls},
                                whole_bytes(bytes / bucket.calls));
  after.push_back(stream);
  stream = ops_.add(call, std::move(after));
  if (spec_.overlap && spec_.zero_within_step() == 3) ops_.hold_sms(call);
}

void DataParallel::gather(const Bucket& bucket, const OpIds& after) {
  for (const ParameterSet& set : sets_) {
    if (set.replication.shard == 1) continue;
    add_collective(CollectiveOp::allgather, set.shards, set.held(spec_, bucket.slice) * bf16_bytes, bucket,
                   after, shard_stream_);
  }
}

void DataParallel::reduce(const Reduction& reduction) {
  const Bucket& bucket = *reduction.bucket;
  const bool whole = spec_.zero == 0 || (spec_.zero < 3 && spec_.framework->allreduces_gradients);
  for (const ParameterSet& set : sets_) {
    const auto [replicas, shard] = set.replication;
    const double bytes = set.held(spec_, bucket.slice) * spec_.gradient_bytes;
    if (shard > 1)
      add_collective(whole ? CollectiveOp::allreduce : CollectiveOp::reducescatter, set.shards, bytes, bucket,
                     reduction.after, shard_stream_);
    if (replicas > shard && (reduction.last || spec_.framework->syncs_every_microbatch))
      add_collective(CollectiveOp::allreduce, set.replicas, bytes / shard, bucket,
                     shard > 1 ? OpIds{shard_stream_} : reduction.after, replica_stream_);
  }
}

void DataParallel::reduce_deferred() {
  if (deferred_) reduce(*deferred_);
  deferred_.reset();
}

void DataParallel::join_streams(OpIds& frontier) const {
  frontier.insert(frontier.end(), {shard_stream_, replica_stream_});
}

// The weights that the last step updated arrive as this one starts.
void DataParallel::start_step(OpIds& frontier) {
  previous_bucket_start_ = frontier;
  if (spec_.zero == 0 || spec_.zero_within_step() == 3) return;
  for (auto& [number, chunk] : chunks_) {
    for (Bucket& bucket : chunk.buckets) {
      gather(bucket, frontier);
      bucket.gathered = shard_stream_;
    }
  }
  if (!spec_.overlap) join_streams(frontier);
}

void DataParallel::await_weights(const Pass& pass, std::uint32_t bucket, OpIds& frontier) {
  CLOSIM_ASSERT(bucket < buckets(pass.chunk).size());
  const Bucket& wanted = buckets(pass.chunk)[bucket];
  if (spec_.zero_within_step() < 3) return frontier.push_back(wanted.gathered);
  const OpId before = shard_stream_;
  gather(wanted, spec_.overlap ? previous_bucket_start_ : frontier);
  if (shard_stream_ != before) frontier.push_back(shard_stream_);
  previous_bucket_start_ = frontier;
  reduce_deferred();
}

void DataParallel::reduce_gradients(const Pass& pass, std::uint32_t bucket, OpIds& frontier) {
  const Chunk& chunk = chunks_.at(pass.chunk);
  reduce_deferred();
  deferred_ = {&chunk.buckets[bucket], pass.microbatch == chunk.last_microbatch, frontier};
  if (!spec_.overlap || spec_.zero_within_step() < 3) reduce_deferred();
  if (!spec_.overlap) join_streams(frontier);
}

void DataParallel::finish_step(OpIds& frontier) {
  reduce_deferred();
  for (const auto& [number, chunk] : chunks_) {
    for (const Bucket& bucket : chunk.buckets) {
      if (reduces_at_end()) reduce({.bucket = &bucket, .last = true, .after = frontier});
    }
  }
  join_streams(frontier);
}

}  // namespace closim::inline training
