#include "workloads/traces/trace_job.hpp"

#include "base/format.hpp"
#include "base/json.hpp"
#include "workloads/traces/host_ranks.hpp"
#include "workloads/traces/trace_cache.hpp"

namespace closim::inline traces {
namespace {

struct TraceSpec {
  std::uint32_t ranks = 0;  // its GPUs
  std::shared_ptr<const Trace> trace;
  bool sends_with_nccl = true;          // a GOAL trace has already chosen its NICs
  std::optional<HostRanks> hosts = {};  // if the trace's ranks are hosts
};

struct TraceFormat {
  std::string_view name;
  Trace (*read)(const TraceRequest&);
  bool names_its_ranks = true;
  bool sends_with_nccl = true;
};

constexpr std::array<TraceFormat, 3> trace_formats = {
    {{"chakra", read_chakra}, {"goal", read_goal, true, false}, {"aicb", read_aicb, false}}};

const Schema& trace_schema() {
  static const Schema schema{
      .name = "trace",
      .keys = {
          choice_key("format", "", "The format of the trace's files.", names_of(trace_formats)),
          {"path", Type::path, "",
           "The trace's file. For Chakra: the files' prefix, their folder, or any one of them."},
          {"groups", Type::path, "",
           "For Chakra: a JSON file that lists the ranks of each process group, a set of ranks that run "
           "collectives together."},
          {"peers", Type::path, "",
           "For Chakra: a CSV file with the columns rank, node and peer, for sends and receives that name no "
           "peer."},
          {"ranks", Type::count_or_auto, "",
           "How many ranks (processes, one on each GPU) replay the trace. The default is what the trace "
           "says, or else all free GPUs. Ranks that have no Chakra file repeat those that have.",
           1},
      }};
  return schema;
}

std::string trace_text(const TraceCounts& counts) {
  std::vector<std::string> parts = {format_count(counts.computes, "compute")};
  const auto add = [&](std::string_view noun, const TraceCounts::Tally& tally) {
    if (tally.count > 0)
      parts.push_back(
          fmt::format("{} ({})", format_count(tally.count, noun), format_bytes(tally.bytes.real())));
  };
  add("send", counts.sends);
  for (const auto& [op, tally] : counts.collectives) add(name_of(op), tally);
  return fmt::format("The trace holds {}, with {}", format_count(counts.nodes, "node"),
                     prose_list(parts, "and"));
}

Json trace_json(const TraceCounts& counts) {
  const auto tally = [](const TraceCounts::Tally& part) {
    return Json{{"count", part.count}, {"bytes", part.bytes.value}};
  };
  Json collectives = Json::object();
  for (const auto& [op, part] : counts.collectives) collectives[std::string(name_of(op))] = tally(part);
  return {
      {"nodes", counts.nodes},       {"host_nodes", counts.host_nodes}, {"dependencies", counts.dependencies},
      {"computes", counts.computes}, {"sends", tally(counts.sends)},    {"receives", tally(counts.receives)},
      {"collectives", collectives}};
}

class TraceWork final : public WorkOf<TraceSpec> {
 public:
  explicit TraceWork(TraceSpec given) : WorkOf(std::move(given)) { files = spec.trace->files; }

  [[nodiscard]] Workload build(const JobContext& context) const override {
    Workload workload = spec.trace->build(context);
    workload.sends_with_nccl = spec.sends_with_nccl;
    if (spec.hosts) spread_over_gpus(*spec.hosts, context, workload);
    return workload;
  }

  [[nodiscard]] Footprint footprint(std::uint32_t /*gpus_per_domain*/,
                                    std::uint32_t queue_pairs) const override {
    return {.flows = 1.0 * ranks * queue_pairs, .operations = spec.trace->operations()};
  }

  [[nodiscard]] JobPart describe(const JobRun& /*run*/) const override {
    return {.fields = std::make_shared<const Json>(Json{{"trace", trace_json(spec.trace->counts)}}),
            .remark = trace_text(spec.trace->counts)};
  }
};

std::shared_ptr<const Work> read_trace(WorkRequest request) {
  Section& section = request.keys;
  const TraceFormat& format = trace_formats.at(section.choice("format"));
  if (format.read != read_chakra)
    section.refuse({"groups", "peers"}, "only Chakra traces have process groups");
  const auto file = [&](std::string_view key) {
    return NamedFile{section.has(key) ? section.path(key) : std::filesystem::path(), section.where(key)};
  };
  const std::optional<std::uint32_t> ranks =
      section.is_open("ranks") ? std::nullopt : std::optional(section.count("ranks"));
  const auto trace = request.traces.get(
      format.read, {section.path("path"), section.where("path"), ranks, section.where("ranks"),
                    request.offered, file("groups"), file("peers"), section.folder(), request.warnings});
  if (ranks && *ranks != trace->ranks)
    section.fail("ranks", "the trace is of " + std::to_string(trace->ranks) +
                              " ranks; give that number, or remove 'ranks'");
  section.fill("ranks", std::to_string(trace->ranks));
  TraceSpec spec{section.count("ranks"), trace, format.sends_with_nccl};
  if (trace->nics > 1) {
    spec.hosts = read_host_ranks(*trace, section.where("path"), request.placement, request.host,
                                 request.offered, request.warnings);
    spec.ranks *= spec.hosts->gpus;
  }
  return std::make_shared<TraceWork>(spec);
}

}  // namespace

JobKind trace_kind() {
  return {.name = "trace",
          .help = "A job that replays a recorded run, from a Chakra, GOAL or AICB trace.",
          .schema = trace_schema(),
          .read = read_trace,
          .can_fill = [](Section& keys) { return !trace_formats.at(keys.choice("format")).names_its_ranks; }};
}

}  // namespace closim::inline traces
