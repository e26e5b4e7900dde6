#include "workloads/traces/host_ranks.hpp"

#include "base/format.hpp"

namespace closim::inline traces {

HostRanks read_host_ranks(const Trace& trace, const Location& trace_at, Section& placement,
                          const HostSpec& host, std::uint32_t offered, Warnings& warnings) {
  CLOSIM_ASSERT(trace.nics > 1);
  const std::string cause =
      fmt::format("the trace's ranks are hosts with {}", format_count(trace.nics, "NIC"));
  placement.refuse({"slice"}, cause);
  if (trace.nics > host.nics) {
    // One of a host's counts of GPUs and NICs must divide the other.
    std::uint32_t enough = trace.nics;
    while (host.gpus % enough != 0 && enough % host.gpus != 0) ++enough;
    throw InputError(trace_at, fmt::format("{}, and the fabric's have {}; set fabric.host.nics to {}", cause,
                                           host.nics, enough));
  }
  if (trace.nics > host.gpus)
    warnings.add(
        "nics-of-one-gpu",
        fmt::format(
            "A GPU spreads each message over all of its NICs, so the trace's choice among them is lost. "
            "Set fabric.host.gpus to {} to keep it.",
            host.nics),
        trace_at);
  HostRanks hosts{.gpus = placement.count("gpus_per_host"), .gpu_of_nic = {}, .where = placement.where()};
  // The first GPU of each NIC, or a GPU for each of the trace's NICs if the GPUs have several.
  const std::uint32_t places = std::max(std::min(host.nics, host.gpus), trace.nics);
  for (std::uint32_t nic = 0; nic < trace.nics; ++nic)
    hosts.gpu_of_nic.push_back(places <= host.gpus ? divide_up(nic * host.gpus, places)
                                                   : nic * host.gpus / places);
  if (hosts.gpu_of_nic.back() >= hosts.gpus)
    placement.fail("gpus_per_host",
                   fmt::format("{}, which takes {} on each; remove 'gpus_per_host', or give that many", cause,
                               format_count(hosts.gpu_of_nic.back() + 1, "GPU")));
  if (trace.ranks > offered / hosts.gpus)
    throw InputError(trace_at, fmt::format("{}, so it needs {}, and {} free; add {} to the fabric", cause,
                                           format_count(trace.ranks, "host"),
                                           format_count(offered / hosts.gpus, "is", "are"),
                                           format_count(trace.ranks - offered / hosts.gpus, "host")));
  return hosts;
}

void spread_over_gpus(const HostRanks& hosts, const JobContext& context, Workload& workload) {
  const auto host_of = [&](std::size_t rank) { return context.fabric.gpus()[context.gpus[rank]].host; };
  for (std::size_t rank = 1; rank < context.gpus.size(); ++rank) {
    if ((host_of(rank) == host_of(rank - 1)) == (rank % hosts.gpus == 0))
      throw InputError(hosts.where,
                       "the trace's ranks are hosts, and too few whole hosts are left for it; add hosts to "
                       "the fabric, and remove any 'gpus_per_domain'");
  }
  workload.tp_size = hosts.gpus;
  for (Program& program : workload.programs) {
    for (const OpId id : program.ids()) {
      Op& op = program.op(id);
      if (op.kind == OpKind::send) op.tp_rank = hosts.gpu_of_nic[op.tp_rank];
    }
  }
}

}  // namespace closim::inline traces
