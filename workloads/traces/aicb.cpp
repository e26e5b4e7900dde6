// Reads SimAI's workload text, as AICB writes it: the layers of one GPU, which every GPU runs.
// Source: astra-sim/workload/Workload.cc in github.com/aliyun/SimAI.
#include <fmt/core.h>
#include <algorithm>

#include "base/format.hpp"
#include "base/input_file.hpp"
#include "base/line_scanner.hpp"
#include "base/parse_units.hpp"
#include "workloads/traces/aicb_program.hpp"
#include "workloads/traces/trace.hpp"

namespace closim::inline traces {
namespace {

constexpr double largest_size = 0x1p43;
constexpr std::uint64_t most_ranks = 10'000'000;
constexpr std::uint64_t most_rows = 1'000'000;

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
  AicbRow::Part part{take_time(in), {}, default_group, {}};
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
  TraceCounts counts;
  counts.nodes = model.rows.size();
  for (const AicbRow& row : model.rows) {
    for (const AicbRow::Part& part : row.parts) {
      for (const CollectiveOp op : part.ops) counts.collectives[op].add(part.size);
      if (part.compute > Time::nanoseconds(1)) ++counts.computes;
    }
  }
  const std::uint32_t ranks = model.ranks;
  // Each stage computes and communicates for the three parts of a row.
  const double operations_per_row = 6.0 * model.pp;
  return {
      ranks,
      counts,
      {request.path},
      [model = std::move(model)](const JobContext& context) { return build_aicb_workload(model, context); },
      operations_per_row};
}

}  // namespace closim::inline traces
