#include "workloads/collectives/tuner.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <unordered_map>

#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/by_site.hpp"
#include "workloads/collectives/channels.hpp"
#include "workloads/collectives/kernels.hpp"
#include "workloads/program/latency.hpp"

namespace closim {
namespace {

// The time for which a phase keeps the busiest of the hosts' links, or the slowest edge's queue pairs,
// sending.
class HostLinks {
 public:
  HostLinks(const CollectiveCall& call, const MessageCosts& costs, const LibraryCosts& library)
      : fabric_(call.fabric), costs_(costs), library_(library) {}

  // Returns whether the edge crosses the fabric.
  bool add(const Edge& edge) {
    const Gpu& from = fabric_.gpus()[edge.source];
    const Gpu& to = fabric_.gpus()[edge.destination];
    const double bytes = library_.expanded(edge.bytes).real();
    const auto load_nvlink = [&](LinkId link, double share) {
      load(link, share * (bytes * library_.nvlink_load /
                          (fabric_.type(link).speed.bytes_per_second() * costs_.scale_up.efficiency)));
    };
    if (from.domain == to.domain) {
      fabric_.for_each_nvlink(edge.source, edge.destination, edge.mesh_peers, load_nvlink);
      return false;
    }
    const LinkId in = down_link(to.endpoints.first);
    const double on_nic = bytes * library_.nic_load /
                          (costs_.goodput * fabric_.type(in).speed.bytes_per_second() * to.endpoints.size());
    const auto rail = [this](const Gpu& gpu) {
      return gpu.endpoints.first.value - fabric_.hosts()[gpu.host].endpoints.first.value;
    };
    load(in, on_nic);
    const std::uint32_t queue_pairs = to.endpoints.size() * edge.channels * costs_.queue_pairs;
    busiest_ =
        std::max(busiest_, least_seconds(edge, library_, bytes / costs_.goodput, queue_pairs, costs_.limits));
    if (!edge.on_rail || !from.nvlink.valid() || rail(from) == rail(to)) {
      load(up_link(from.endpoints.first), on_nic);
    } else if (!from.mesh) {
      load_nvlink(up_link(from.nvlink), 1);
    } else {
      const IdRange<GpuId> own = fabric_.hosts()[from.host].gpus;
      const GpuId relay =
          own.first + (edge.destination.value - fabric_.hosts()[to.host].gpus.first.value) % own.size();
      fabric_.for_each_nvlink(edge.source, relay, edge.mesh_peers, load_nvlink);
    }
    return true;
  }
  [[nodiscard]] double busiest() const { return busiest_; }

 private:
  void load(LinkId link, double seconds) { busiest_ = std::max(busiest_, seconds_[link.value] += seconds); }

  const Fabric& fabric_;
  const MessageCosts& costs_;
  const LibraryCosts& library_;
  std::unordered_map<std::uint32_t, double> seconds_;
  double busiest_ = 0;
};

Time estimate(const CollectiveCall& call, const MessageCosts& costs, const Phase& phase) {
  HostLinks links(call, costs, phase.library);
  std::vector<std::uint32_t> crossing(phase.transfers.size());
  for (std::size_t i = 0; i < crossing.size(); ++i) {
    for (const Edge& edge : phase.edges_of(phase.transfers[i])) crossing[i] += links.add(edge) ? 1 : 0;
  }
  const Time sending = Time::from_seconds(links.busiest());
  const Time hop = std::max(phase.library.network_hop, costs.message) + costs.path;
  Time longest;
  for (std::size_t i = 0; i < crossing.size(); ++i) {
    const Latency latency =
        latency_of(phase.transfers[i], phase.library, crossing[i], hop, costs.scale_up.latency);
    longest = std::max(longest, sending + latency.after(sending));
  }
  return longest;
}

bool is_candidate(const CollectiveCall& call, const MessageCosts& costs, std::uint8_t row) {
  const Collective& wanted = call.collective;
  const Algorithm& algorithm = algorithms()[row];
  if (wanted.algorithm != Collective::automatic) return row == wanted.algorithm;
  if (call.setting.ideal) return row == textbook_algorithm(wanted.op);
  if (!algorithm.supports(wanted.op) || (algorithm.simple_only && wanted.protocol < NcclProtocol::simple))
    return false;
  switch (algorithm.offered) {
    case Offered::always: return true;
    case Offered::with_nvls: return call.setting.gpu.nvls_speedup > 0 && NvlinkGroups(call).largest() > 1;
    case Offered::with_sharp: return costs.sharp && NvlinkGroups(call).count() > 1;
    case Offered::with_one_rank_per_domain: return NvlinkGroups(call).largest() == 1;
    default: return false;
  }
}

std::vector<NcclProtocol> protocols_for(const CollectiveCall& call, const Algorithm& algorithm) {
  if (call.setting.ideal)
    return {call.collective.protocol == NcclProtocol::none ? NcclProtocol::none : NcclProtocol::automatic};
  if (call.collective.protocol != NcclProtocol::automatic) return {call.collective.protocol};
  if (algorithm.simple_only) return {NcclProtocol::simple};
  // NCCL's sends and receives have no LL128.
  if (algorithm.supports(CollectiveOp::alltoall)) return {NcclProtocol::simple, NcclProtocol::ll};
  return {NcclProtocol::simple, NcclProtocol::ll128, NcclProtocol::ll};
}

// Gradients are reduced within sites first.
void prefer_by_site(const Fabric& fabric, std::span<const GpuId> members, Collective& collective) {
  const std::uint8_t row = algorithm_named("by_site");
  if (collective.algorithm == Collective::automatic && algorithms()[row].supports(collective.op) &&
      spans_sites(fabric, members))
    collective.algorithm = row;
}

}  // namespace

Time estimate_time(const CollectiveCall& call, const MessageCosts& costs) {
  TransferList list;
  plan_collective({call.collective, call.size, call.members, call.fabric, call.setting, true}, list);
  Time time = list.launch;
  for (std::uint32_t phase = 0; phase < list.phase_count(); ++phase)
    time = std::min(time + estimate(call, costs, list.phase(phase)), Time::horizon());
  return time;
}

Collective pick_algorithm(const CollectiveCall& call, const MessageCosts& costs) {
  std::vector<Collective> candidates;
  for (const Algorithm& algorithm : algorithms()) {
    const std::uint8_t row = algorithm_named(algorithm.name);
    if (!is_candidate(call, costs, row)) continue;
    for (const NcclProtocol protocol : protocols_for(call, algorithm))
      candidates.push_back({call.collective.op, row, protocol});
  }
  std::vector<Time> times(candidates.size());
  for (std::size_t i = 0; i < candidates.size() && candidates.size() > 1; ++i)
    times[i] = estimate_time({candidates[i], call.size, call.members, call.fabric, call.setting}, costs);
  const Collective& best =
      candidates[static_cast<std::size_t>(std::ranges::min_element(times) - times.begin())];
  return {best.op, best.algorithm, best.protocol, call.collective.returning, call.collective.repeats};
}

void send_with_nccl(Workload& workload, const JobContext& context) {
  workload.send_channels = pair_channels(workload.setting, context.fabric, context.gpus.front());
  workload.send_costs = kernel_costs(workload.setting, Kernel::point_to_point, NcclProtocol::simple);
  workload.send_costs.channel_rate = workload.send_channels.rate;
}

void tune(Workload& workload, const JobContext& context) {
  using Question = std::tuple<std::uint32_t, std::uint32_t, Bytes, CollectiveOp, std::uint8_t, NcclProtocol>;
  std::map<Question, Collective> answers;
  std::vector<bool> tuned(workload.programs.size());
  std::vector<GpuId> members;
  for (const TpGroupId tp_group : workload.program_of.ids()) {
    if (tuned[workload.program_of[tp_group]]) continue;
    tuned[workload.program_of[tp_group]] = true;
    Program& program = workload.programs[workload.program_of[tp_group]];
    for (const OpId id : program.ids()) {
      Op& op = program.op(id);
      if (op.kind != OpKind::collective) continue;
      const Grouping& grouping = workload.groupings[op.grouping];
      Collective& collective = op.collective;
      const auto [answer, is_new] =
          answers.try_emplace({op.grouping, grouping.group_of[tp_group], op.size, collective.op,
                               collective.algorithm, collective.protocol});
      if (is_new) {
        members.clear();
        for (const TpGroupId member : grouping.members[grouping.group_of[tp_group]])
          members.push_back(context.gpus[member.value * workload.tp_size]);
        if (op.purpose == Purpose::data) prefer_by_site(context.fabric, members, collective);
        answer->second =
            pick_algorithm({collective, op.size, members, context.fabric, workload.setting}, context.costs);
      }
      collective.algorithm = answer->second.algorithm;
      collective.protocol = answer->second.protocol;
    }
  }
}

}  // namespace closim
