#include "workloads/traces/aicb_program.hpp"

#include <map>

#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/tuner.hpp"
#include "workloads/training/rank_layout.hpp"

namespace closim::inline traces {
namespace {

// Above this many rows on all GPUs together, all-to-alls are merged and TP collectives are estimated.
constexpr std::uint64_t most_rows_in_full = 1'000'000;

class AicbWriter {
 public:
  AicbWriter(const AicbModel& model, const JobContext& context, Workload& workload, bool large)
      : model_(model), context_(context), workload_(workload), large_(large) {}

  // The forward pass runs down the rows, and the backward pass up.
  Program write(std::int32_t to_next_stage, std::int32_t to_previous_stage) {
    const std::size_t rows = model_.rows.size();
    Time update;
    for (std::size_t row = 0; row < rows; ++row) {
      add_part(row, 0);
      add_pipeline_messages(row, to_next_stage);
      update = std::min(update + model_.rows[row].update, Time::horizon());
    }
    for (std::size_t row = rows; row-- > 0;) {
      add_part(row, 1);
      add_part(row, 2);
      add_pipeline_messages(row, to_previous_stage);
    }
    program_.add({.duration = update}, std::array{last_, last_gradient_});
    return std::move(program_);
  }

 private:
  Time tp_collective_time(CollectiveOp op, Bytes size) {
    const auto [entry, is_new] = tp_times_.try_emplace({op, size});
    if (!is_new) return entry->second;
    const CollectiveCall call{{op}, size, context_.gpus.first(model_.tp), context_.fabric, workload_.setting};
    return entry->second = tuned_time(call);
  }

  // A weight gradient's collective overlaps the rest of the backward pass, and the others block.
  void add_part(std::size_t row, std::size_t index) {
    constexpr std::array purposes = {Purpose::tensor, Purpose::data, Purpose::expert, Purpose::data};
    const AicbRow::Part& part = model_.rows[row].parts.at(index);
    const auto name = static_cast<std::uint32_t>(row + 1);
    // In a large trace, one program stands for a whole TP group, and its collectives are an estimated time.
    const bool estimated = workload_.tp_size > 1 && part.group == AicbGroup::tensor;
    Time tp_time;
    for (const CollectiveOp op : part.ops)
      tp_time += estimated && part.size > Bytes{} ? tp_collective_time(op, part.size) : Time{};
    if (part.compute + tp_time > Time{})
      last_ = program_.add({.name = name, .duration = part.compute, .folded = tp_time}, std::array{last_});
    if (estimated || part.size == Bytes{}) return;
    for (const CollectiveOp op : part.ops) {
      const auto group = static_cast<std::uint32_t>(part.group);
      const OpId id =
          program_.add({.kind = OpKind::collective,
                        .purpose = purposes.at(group),
                        .collective = {op, large_ && op == CollectiveOp::alltoall ? algorithm_named("merged")
                                                                                  : Collective::automatic},
                        .name = name,
                        .grouping = group,
                        .tag = program_.ids().size(),
                        .size = part.size},
                       std::array{last_, index == 2 ? last_gradient_ : OpId{}});
      (index == 2 ? last_gradient_ : last_) = id;
    }
  }

  // The rows repeat for each microbatch, so the messages are spaced evenly over them.
  void add_pipeline_messages(std::size_t row, std::int32_t peer) {
    const auto sent_before = [this](std::size_t index) {
      return index * model_.microbatches / model_.rows.size();
    };
    const auto count = static_cast<std::int64_t>(sent_before(row + 1) - sent_before(row));
    if (peer == 0 || count == 0 || model_.pipeline_message == Bytes{}) return;
    program_.add({.kind = OpKind::put,
                  .purpose = Purpose::pipeline,
                  .peer = peer,
                  .size = model_.pipeline_message * count},
                 std::array{last_});
  }

  const AicbModel& model_;
  const JobContext& context_;
  Workload& workload_;
  bool large_;
  Program program_;
  OpId last_;
  OpId last_gradient_;
  std::map<std::pair<CollectiveOp, Bytes>, Time> tp_times_;
};

}  // namespace

Workload build_aicb_workload(const AicbModel& model, const JobContext& context) {
  Workload workload(context.setting());
  for (const AicbRow& row : model.rows) workload.names.push_back(row.name);
  const bool large = model.rows.size() * model.ranks > most_rows_in_full;
  if (large) {
    context.warnings.add(
        "trace-simplified",
        "The trace is large, so all-to-alls are merged by host, and tensor-parallel collectives on NVLink "
        "are estimated.");
    if (context.runs_stay_on_nvlink(model.tp)) workload.tp_size = model.tp;
  }
  const RankLayout tp_groups(
      {Dimension::tensor, Dimension::context, Dimension::expert, Dimension::data, Dimension::pipeline},
      {model.tp / workload.tp_size, 1, model.ep, model.pp, model.ranks / (model.tp * model.ep * model.pp)});
  const auto stride = static_cast<std::int32_t>(tp_groups.stride(Dimension::pipeline));
  for (std::uint32_t stage = 0; stage < model.pp; ++stage) {
    workload.programs.push_back(AicbWriter(model, context, workload, large)
                                    .write(stage + 1 < model.pp ? stride : 0, stage > 0 ? -stride : 0));
  }
  for (std::uint32_t tp_group = 0; tp_group < model.ranks / workload.tp_size; ++tp_group)
    workload.program_of.add(tp_groups.digit(tp_group, Dimension::pipeline));
  workload.groupings = {tp_groups.grouping({Dimension::tensor}),
                        tp_groups.grouping({Dimension::expert, Dimension::data}),
                        tp_groups.grouping({Dimension::expert}), tp_groups.grouping({Dimension::data})};
  return workload;
}

}  // namespace closim::inline traces
