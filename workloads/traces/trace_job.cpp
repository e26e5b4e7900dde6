#include "workloads/traces/trace_job.hpp"

#include <array>

namespace closim::inline traces {
namespace {

struct TraceFormat {
  std::string_view name;
  Trace (*read)(const TraceRequest&);
  bool names_its_ranks = true;
  bool sends_with_nccl = true;
};

constexpr std::array<TraceFormat, 3> trace_formats = {
    {{"chakra", read_chakra}, {"goal", read_goal, true, false}, {"aicb", read_aicb, false}}};

}  // namespace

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

bool trace_takes_any_size(Section& section) {
  return !trace_formats.at(section.choice("format")).names_its_ranks;
}

TraceSpec read_trace(Section section, Section placement, const HostSpec& host, std::uint32_t offered,
                     TraceCache& cache, Warnings& warnings) {
  const TraceFormat& format = trace_formats.at(section.choice("format"));
  if (format.read != read_chakra)
    section.refuse({"groups", "peers"}, "only Chakra traces have process groups");
  const auto file = [&](std::string_view key) {
    return NamedFile{section.has(key) ? section.path(key) : std::filesystem::path(), section.where(key)};
  };
  const std::optional<std::uint32_t> ranks =
      section.is_open("ranks") ? std::nullopt : std::optional(section.count("ranks"));
  const auto trace =
      cache.get(format.read, {section.path("path"), section.where("path"), ranks, section.where("ranks"),
                              offered, file("groups"), file("peers"), section.folder(), warnings});
  if (ranks && *ranks != trace->ranks)
    section.fail("ranks", "the trace is of " + std::to_string(trace->ranks) +
                              " ranks; give that number, or remove 'ranks'");
  section.fill("ranks", std::to_string(trace->ranks));
  const std::uint32_t count = section.count("ranks");
  if (trace->nics == 1) return {count, trace, format.sends_with_nccl};
  const HostRanks hosts = read_host_ranks(*trace, section.where("path"), placement, host, offered, warnings);
  return {count * hosts.gpus, trace, format.sends_with_nccl, hosts};
}

Workload build_workload(const TraceSpec& spec, const JobContext& context) {
  Workload workload = spec.trace->build(context);
  workload.sends_with_nccl = spec.sends_with_nccl;
  if (spec.hosts) spread_over_gpus(*spec.hosts, context, workload);
  return workload;
}

}  // namespace closim::inline traces
