// Reads SimAI's workload text, as AICB writes it: the layers of one GPU, which every GPU runs.
// Source: astra-sim/workload/Workload.cc in github.com/aliyun/SimAI.

#include "base/format.hpp"
#include "base/line_scanner.hpp"
#include "base/parse_units.hpp"
#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/tuner.hpp"
#include "workloads/traces/trace.hpp"
#include "workloads/training/rank_layout.hpp"

namespace closim::inline traces {
namespace {

constexpr double largest_size = 0x1p43;
constexpr std::uint64_t most_ranks = 10'000'000;
constexpr std::uint64_t most_rows = 1'000'000;
// Above this many rows on all GPUs together, all-to-alls are merged and TP collectives are estimated.
constexpr std::uint64_t most_rows_in_full = 1'000'000;

enum class AicbGroup : std::uint8_t { tensor, data, expert, expert_data };

struct AicbRow {
  struct Part {
    Time compute;
    std::vector<CollectiveOp> ops = {};
    AicbGroup group = AicbGroup::tensor;
    Bytes size = {};
  };

  std::string name;
  std::array<Part, 3> parts;  // the forward pass, the input gradient and the weight gradient
  Time update;
};

struct AicbModel {
  std::uint32_t ranks = 0;
  std::uint32_t tp = 1;
  std::uint32_t ep = 1;
  std::uint32_t pp = 1;
  std::uint32_t microbatches = 1;
  Bytes pipeline_message;
  std::vector<AicbRow> rows;
};

bool next_nonblank_line(LineScanner& in) {
  while (in.next_line()) {
    if (!in.rest().empty()) return true;
  }
  return false;
}

double take_number(LineScanner& in, std::string_view what, double most) {
  const Location where = in.where();
  if (in.rest().empty())
    in.fail(fmt::format("the line ends before {}, so the file may be cut short; a row has 12 columns", what));
  const double number = parse_number(in.take_word(), where);
  if (number < 0 || number > most)
    throw InputError(where, fmt::format("{} cannot be {}; give a value from 0 to {}", what, number, most));
  return number;
}

Time take_time(LineScanner& in) {
  return Time::rounded(take_number(in, "a time", Time::horizon().real() / 1000) * 1000);
}

void read_header(LineScanner& in, AicbModel& model) {
  const std::string_view policy = next_nonblank_line(in) ? in.take_word() : "";
  if (policy.empty() ||
      !std::ranges::all_of(policy, [](char c) { return (c >= 'A' && c <= 'Z') || c == '_'; }))
    in.fail(
        "an AICB file starts with a policy such as HYBRID_TRANSFORMER_FWD_IN_BCKWD or MICRO; check the "
        "format");
  const std::map<std::string_view, std::uint32_t*> counts = {{"model_parallel_NPU_group", &model.tp},
                                                             {"ep", &model.ep},
                                                             {"pp", &model.pp},
                                                             {"ga", &model.microbatches},
                                                             {"all_gpus", &model.ranks}};
  while (!in.rest().empty()) {
    std::string_view key = in.take_word();
    if (key.ends_with(':')) key.remove_suffix(1);
    if (key == "pp_comm")
      model.pipeline_message = Bytes{static_cast<std::int64_t>(take_number(in, "pp_comm", largest_size))};
    if (counts.contains(key))
      *counts.at(key) = std::max(
          static_cast<std::uint32_t>(take_number(in, key, key == "all_gpus" ? most_ranks : 100'000)), 1U);
  }
}

AicbRow::Part read_part(LineScanner& in, AicbGroup default_group) {
  static const Names names = {"NONE",     "ALLREDUCE", "ALLGATHER",        "REDUCESCATTER",
                              "ALLTOALL", "BROADCAST", "ALLREDUCEALLTOALL"};
  using enum CollectiveOp;
  static const std::vector<std::vector<CollectiveOp>> ops = {
      {}, {allreduce}, {allgather}, {reducescatter}, {alltoall}, {broadcast}, {allreduce, alltoall}};
  AicbRow::Part part{.compute = take_time(in), .group = default_group};
  const Location where = in.where();
  std::string_view name = in.take_word();
  if (name.ends_with("_EP")) {
    part.group = name.ends_with("_DP_EP") ? AicbGroup::expert_data : AicbGroup::expert;
    name.remove_suffix(part.group == AicbGroup::expert ? 3 : 6);
  }
  const auto index = find_name(name, names);
  if (!index && !in.rest().empty())
    throw InputError(where, fmt::format("unknown collective {}; {}", quote(name), suggest(name, names)));
  part.size = Bytes{static_cast<std::int64_t>(take_number(in, "a size", largest_size))};
  CLOSIM_ASSERT(index.has_value());  // a line that ends at the name has no size
  part.ops = ops[*index];
  return part;
}

void read_rows(LineScanner& in, AicbModel& model) {
  const auto declared = next_nonblank_line(in) ? in.take_number() : std::nullopt;
  if (!declared || !in.rest().empty() || *declared > most_rows)
    in.fail(fmt::format("expected the number of rows, up to {}; put it alone on the second line",
                        format_count(most_rows)));
  const Location declared_at = in.where();
  while (model.rows.size() <= most_rows && next_nonblank_line(in)) {
    AicbRow& row = model.rows.emplace_back();
    row.name = quote(in.take_word());
    // The second column is a placeholder, -1.
    const std::string_view second = in.rest();
    if (!second.empty() && second.find_first_of("-0123456789") != 0)
      in.fail("this row's second column is no number; remove any blanks in its name");
    in.take_word();
    row.parts = {read_part(in, AicbGroup::tensor), read_part(in, AicbGroup::tensor),
                 read_part(in, AicbGroup::data)};
    row.update = take_time(in);
    if (!in.rest().empty()) in.fail("a row has 12 columns, and this one has more; remove them");
  }
  if (model.rows.size() == *declared) return;
  throw InputError({declared_at.source, declared_at.line, 1},
                   fmt::format("the file declares {} and holds {}{}; copy it again, or correct the number",
                               format_count(*declared, "row"), format_count(model.rows.size()),
                               model.rows.size() < *declared && !model.rows.empty()
                                   ? ", so every rank's work is cut short after " + model.rows.back().name
                                   : ""));
}

void choose_rank_count(const TraceRequest& request, AicbModel& model) {
  const std::uint64_t unit = std::uint64_t{model.tp} * model.ep * model.pp;
  const std::uint64_t ranks = request.ranks.value_or(
      model.ranks > 0 ? model.ranks
                      : std::max<std::uint64_t>(request.offered / unit * unit, std::min(unit, most_ranks)));
  if (ranks % unit != 0) {
    throw InputError(
        request.ranks ? request.ranks_at : Location{request.path.string(), 1, 1},
        fmt::format("the trace's tp x ep x pp is {}, which does not divide {}; give 'ranks' a multiple of it",
                    format_count(unit), format_count(ranks, "GPU")));
  }
  model.ranks = static_cast<std::uint32_t>(ranks);
}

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
    for (std::size_t row = rows; row > 0; --row) {
      add_part(row - 1, 1);
      add_part(row - 1, 2);
      add_pipeline_messages(row - 1, to_previous_stage);
    }
    program_.add({.duration = update}, std::array{last_, last_gradient_});
    return std::move(program_);
  }

 private:
  Time tp_collective_time(CollectiveOp op, Bytes size) {
    const auto [entry, is_new] = tp_times_.try_emplace({op, size});
    const CollectiveCall call{{op}, size, context_.gpus.first(model_.tp), context_.fabric, workload_.setting};
    if (is_new) entry->second = tuned_time(call);
    return entry->second;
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
    const auto group = static_cast<std::uint32_t>(part.group);
    OpId& stream = index == 2 ? last_gradient_ : last_;
    for (const CollectiveOp op : part.ops) {
      const bool merged = large_ && op == CollectiveOp::alltoall;
      stream = program_.add({.kind = OpKind::collective,
                             .purpose = purposes.at(group),
                             .collective = {op, merged ? algorithm_named("merged") : Collective::automatic},
                             .name = name,
                             .grouping = group,
                             .tag = program_.ids().size(),
                             .size = part.size},
                            std::array{last_, index == 2 ? last_gradient_ : OpId{}});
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

}  // namespace

Trace read_aicb(const TraceRequest& request) {
  TextStream text(request.path, request.path_at, largest_trace_file);
  LineScanner in(text);
  AicbModel model;
  read_header(in, model);
  read_rows(in, model);
  choose_rank_count(request, model);
  if (model.pp > 1)
    request.warnings.add(
        "trace-without-bubble",
        "An AICB file does not say what waits for a pipeline's messages, so the replay has no pipeline "
        "bubble.",
        request.path_at);
  Trace trace;
  trace.ranks = model.ranks;
  trace.files = {request.path};
  // Each stage computes and communicates for the three parts of a row.
  trace.operations_per_node = 6.0 * model.pp;
  trace.counts.nodes = model.rows.size();
  for (const AicbRow& row : model.rows) {
    for (const AicbRow::Part& part : row.parts) {
      for (const CollectiveOp op : part.ops) trace.counts.collectives[op].add(part.size);
      if (part.compute > Time::nanoseconds(1)) ++trace.counts.computes;
    }
  }
  trace.build = [model = std::move(model)](const JobContext& context) {
    return build_aicb_workload(model, context);
  };
  return trace;
}

}  // namespace closim::inline traces
