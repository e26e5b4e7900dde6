#include "workloads/training/stage_program.hpp"

#include "workloads/training/data_parallel.hpp"
#include "workloads/training/sizes.hpp"

namespace closim::inline training {
namespace {

// Beside compute, an all-to-all's kernels also wait for late peers. In DeepSeek's profile of a pair of passes
// (deepseek-ai/profile-data) they run for 114 ms, where DeepEP's benchmark of the same calls takes 56.
constexpr double all_to_all_stretch = 2;

class StageWriter {
 public:
  StageWriter(const StageSetting& setting, std::uint32_t stage)
      : setting_(setting),
        spec_(setting.spec),
        stage_(stage),
        cut_(cut_model(spec_.model.layers, spec_.chunks())),
        passes_(spec_.schedule->passes(spec_.pipeline(), stage)),
        ops_(setting.sms),
        data_(spec_, cut_, passes_, ops_) {}

  Program write() && {
    std::set<std::uint32_t> chunks;
    for (const Pass& pass : passes_) chunks.insert(pass.chunk);
    Time update;
    for (const std::uint32_t chunk : chunks) update += setting_.costs.optimizer(cut_[chunk]);
    for (iteration_ = 0; iteration_ < spec_.iterations; ++iteration_) {
      data_.start_step(frontier_);
      for (std::size_t i = 0; i < passes_.size(); i += passes_[i].paired ? 2 : 1) {
        if (passes_[i].paired) {
          CLOSIM_ASSERT(i + 1 < passes_.size() && passes_[i + 1].kind != PassKind::forward);
          add_pair(passes_[i], passes_[i + 1]);
        } else {
          add_unpaired(passes_[i]);
        }
        ops_.release_sms();
      }
      data_.finish_step(frontier_);
      ops_.release_sms();
      frontier_ = {ops_.add({.name = optimizer_name, .duration = update}, frontier_)};
    }
    return std::move(ops_).take();
  }

 private:
  // Computes take turns, and so do all-to-alls. Each of these is the last operation of its kind.
  struct Streams {
    OpId compute;
    OpId all_to_all;
  };
  // A pass whose tasks are being written.
  struct OpenPass {
    const Pass& pass;
    std::span<const Task> tasks;  // still to write
    OpIds frontier;               // what the next of them waits for
    Streams followed;             // the frontier is known to come after these
  };

  // Passes repeat, so their tasks are worked out once.
  const std::vector<Task>& tasks_of(const Pass& pass) {
    const bool awaits = data_.awaits_weights(pass);
    const bool reduces = data_.reduces_gradients(pass);
    const auto [entry, is_new] = tasks_.try_emplace({pass.chunk, pass.kind, awaits, reduces});
    std::vector<Task>& tasks = entry->second;
    if (!is_new) return tasks;
    const std::vector<DataParallel::Bucket>& buckets = data_.buckets(pass.chunk);
    const std::uint32_t count = awaits || reduces ? size32(buckets) : 1;
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t bucket = pass.kind == PassKind::forward ? i : count - 1 - i;
      if (awaits) tasks.push_back({.kind = TaskKind::needs_weights, .bucket = bucket});
      add_pass_tasks(spec_, setting_.costs, setting_.folded,
                     count > 1 ? buckets[bucket].slice : cut_[pass.chunk], pass.kind, tasks);
      if (reduces) tasks.push_back({.kind = TaskKind::has_gradients, .bucket = bucket});
    }
    return tasks;
  }

  // The message of `pass` between this stage and the one with the neighboring chunk, if that is another.
  OpId add_pipeline_op(OpKind kind, const Pass& pass, const OpIds& after) {
    const bool forward = pass.kind == PassKind::forward;
    const std::uint32_t other = forward == (kind == OpKind::send) ? pass.chunk + 1 : pass.chunk - 1;
    if (pass.kind == PassKind::weight_gradient || other >= cut_.size()) return {};
    const std::uint32_t peer = spec_.schedule->stage_of(spec_.pipeline(), other, pass.microbatch);
    if (peer == stage_) return {};
    const std::uint32_t boundary =
        (iteration_ * spec_.microbatches() + pass.microbatch) * size32(cut_) + std::min(pass.chunk, other);
    return ops_.add({.kind = kind,
                     .purpose = Purpose::pipeline,
                     .peer = peer_offset(stage_ * setting_.stride, peer * setting_.stride),
                     .tag = 2 * boundary + (forward ? 0 : 1),
                     .size = pipeline_message_bytes(spec_)},
                    after);
  }

  OpenPass receive_input(const Pass& pass) {
    const OpId input = add_pipeline_op(OpKind::receive, pass, frontier_);
    return {pass, tasks_of(pass), input.valid() ? OpIds{input} : frontier_, streams_};
  }

  // Returns what the stage's next pass waits for.
  OpIds send_output(const Pass& pass, const OpIds& after) {
    const OpId output = add_pipeline_op(OpKind::send, pass, after);
    return output.valid() && spec_.sends_block() ? OpIds{output} : after;
  }

  // Leaving out a dependency that others imply spares the executor a join.
  void follow(OpenPass& open, OpId Streams::*stream) const {
    if (open.followed.*stream == streams_.*stream) return;
    open.followed.*stream = streams_.*stream;
    open.frontier.push_back(streams_.*stream);
  }

  void add_on_stream(OpenPass& open, const Op& op, OpId Streams::*stream) {
    // What runs beside a compute starts with it. What runs beside an all-to-all need not wait for the one
    // before.
    if (stream == &Streams::compute) follow(open, stream);
    last_inputs_ = open.frontier;
    follow(open, stream);
    streams_.*stream = ops_.add(op, open.frontier);
    open.followed.*stream = streams_.*stream;
    open.frontier = {streams_.*stream};
  }

  void add_task(OpenPass& open, const Task& task) {
    switch (task.kind) {
      case TaskKind::compute: return add_on_stream(open, task.op, &Streams::compute);
      case TaskKind::all_to_all: return add_on_stream(open, task.op, &Streams::all_to_all);
      case TaskKind::collective: open.frontier = {ops_.add(task.op, open.frontier)}; return;
      case TaskKind::collective_beside: return open.frontier.push_back(ops_.add(task.op, last_inputs_));
      case TaskKind::compute_beside:
        last_inputs_.push_back(streams_.compute);
        streams_.compute = ops_.add(task.op, last_inputs_);
        return;
      case TaskKind::needs_weights:
        follow(open, &Streams::compute);
        return data_.await_weights(open.pass, task.bucket, open.frontier);
      case TaskKind::has_gradients:
        follow(open, &Streams::compute);
        return data_.reduce_gradients(open.pass, task.bucket, open.frontier);
    }
  }

  void add_all_tasks(OpenPass& open) {
    for (const Task& task : open.tasks) add_task(open, task);
  }

  // Up to the next all-to-all and what runs beside it.
  void add_tasks_through_all_to_all(OpenPass& open) {
    for (bool sent = false; !open.tasks.empty(); open.tasks = open.tasks.subspan(1)) {
      const Task& task = open.tasks.front();
      if (sent && task.kind != TaskKind::compute_beside) return;
      add_task(open, task);
      if (task.kind != TaskKind::all_to_all) continue;
      ops_.hold_sms(task.op, all_to_all_stretch);
      sent = true;
    }
  }

  void add_unpaired(const Pass& pass) {
    OpenPass open = receive_input(pass);
    add_all_tasks(open);
    open.frontier = send_output(pass, open.frontier);
    follow(open, &Streams::compute);
    frontier_ = open.frontier;
  }

  // With expert overlap the two passes take turns, so that one computes while the other's tokens travel. That
  // is the order of Megatron-Core's model_chunk_schedule_plan.py. Without it, the pair takes both inputs,
  // runs one pass after the other, and sends both outputs, as DualPipe does.
  void add_pair(const Pass& first, const Pass& second) {
    OpenPass forward = receive_input(first);
    OpenPass backward = receive_input(second);
    if (spec_.overlaps_experts()) {
      while (!forward.tasks.empty() || !backward.tasks.empty()) {
        add_tasks_through_all_to_all(backward);
        add_tasks_through_all_to_all(forward);
      }
    } else {
      forward.frontier.insert(forward.frontier.end(), backward.frontier.begin(), backward.frontier.end());
      add_all_tasks(forward);
      backward.frontier = forward.frontier;
      add_all_tasks(backward);
      forward.frontier = backward.frontier;
    }
    frontier_ = send_output(first, forward.frontier);
    for (const OpId id : send_output(second, backward.frontier)) frontier_.push_back(id);
    frontier_.push_back(streams_.compute);
  }

  const StageSetting& setting_;
  const TrainingSpec& spec_;
  std::uint32_t stage_;
  std::vector<Slice> cut_;
  std::vector<Pass> passes_;
  OpWriter ops_;
  DataParallel data_;
  std::map<std::tuple<std::uint32_t, PassKind, bool, bool>, std::vector<Task>> tasks_;

  std::uint32_t iteration_ = 0;
  OpIds frontier_;  // what the next pass waits for
  Streams streams_;
  OpIds last_inputs_;  // what the last compute or all-to-all waited for
};

}  // namespace

double operations_in(const TrainingSpec& spec) {
  const Model& model = spec.model;
  const std::uint32_t zero = spec.replication().replicas > 1 ? spec.zero_within_step() : 0;
  const double chunks = spec.chunks();
  const double sets = spec.experts_apart() ? 2 : 1;
  // A compute brings these with it.
  const double per_compute = 1 + (spec.cp > 1 ? 1 : 0);
  const double buckets = spec.zero == 3 ? model.layers + 2
                         : spec.overlap ? std::max<double>(model.layers, chunks)
                                        : chunks;
  const double in_buckets = buckets * (2 * per_compute + sets * (zero == 3 ? 3 : 2));
  const double all_to_alls =
      spec.ep == 1 ? 0
                   : model.expert_layers(0, model.layers) * (spec.recompute == Recompute::full ? 6.0 : 4.0);
  const double per_microbatch =
      chunks * (2.5 * per_compute + (spec.pp > 1 ? 4 : 0)) + 2.5 * all_to_alls + (zero >= 2 ? in_buckets : 0);
  return spec.iterations * (per_microbatch * spec.microbatches() + (zero < 2 ? in_buckets : 0) + spec.pp);
}

Program stage_program(const StageSetting& setting, std::uint32_t stage) {
  return StageWriter(setting, stage).write();
}

}  // namespace closim::inline training
