#include "workloads/collectives/tuner.hpp"

#include <algorithm>

#include <map>
#include <tuple>

#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/by_site.hpp"
#include "workloads/collectives/channels.hpp"
#include "workloads/collectives/kernels.hpp"
#include "workloads/collectives/sockets.hpp"
#include "workloads/collectives/tuning_model.hpp"
#include "workloads/program/host_links.hpp"
#include "workloads/program/latency.hpp"

namespace closim::inline collectives {
namespace {

Time estimate(const CollectiveCall& call, const Phase& phase) {
  const MessageCosts& costs = call.setting.costs;
  const HostLinks links(call.fabric, costs, phase);
  const Time sending = Time::from_seconds(links.busiest());
  const Time hop = std::max(phase.library.network_hop, costs.message) + costs.path;
  Time longest;
  for (std::size_t i = 0; i < phase.transfers.size(); ++i) {
    Transfer transfer = phase.transfers[i];
    transfer.sending_alone = links.sending_alone(i);
    const Latency latency =
        latency_of(transfer, phase.library, links.edges_over_fabric(i), hop, costs.scale_up.latency);
    longest = std::max(longest, sending + latency.after(sending));
  }
  return longest;
}

// NCCL's sends have no LL128, and no buffers for LL over the network (src/init.cc and src/enqueue.cc).
NcclProtocol protocol_of_sends(const CollectiveCall& call, const NvlinkGroups& groups) {
  constexpr Bytes most_for_ll{16L * 1024};
  const Bytes each =
      call.collective.op == CollectiveOp::sendrecv ? call.size : call.size / size32(call.members);
  return groups.count() == 1 && each <= most_for_ll ? NcclProtocol::ll : NcclProtocol::simple;
}

std::vector<NcclProtocol> protocols_for(const CollectiveCall& call, const NvlinkGroups& groups,
                                        const Algorithm& algorithm) {
  using enum NcclProtocol;
  if (call.collective.protocol != automatic) return {call.collective.protocol};
  if (algorithm.simple_only) return {simple};
  if (algorithm.supports(CollectiveOp::alltoall)) return {protocol_of_sends(call, groups)};
  // LL128 needs the NIC to write into the GPU's memory.
  if (groups.count() > 1 && call.setting.costs.limits.uses_sockets()) return {ll, simple};
  return {ll, ll128, simple};
}

bool is_candidate(const Collective& wanted, std::uint8_t row) {
  const Algorithm& algorithm = algorithms()[row];
  if (wanted.algorithm != Collective::automatic) return row == wanted.algorithm;
  return algorithm.nccl != NcclAlgorithm::none && algorithm.supports(wanted.op) &&
         !(algorithm.simple_only && wanted.protocol < NcclProtocol::simple);
}

// Gradients are reduced within sites first.
void prefer_by_site(const Fabric& fabric, std::span<const GpuId> members, Collective& collective) {
  const std::uint8_t row = algorithm_named("by_site");
  if (collective.algorithm == Collective::automatic && algorithms()[row].supports(collective.op) &&
      spans_sites(fabric, members))
    collective.algorithm = row;
}

}  // namespace

Time estimate_time(const CollectiveCall& call) {
  TransferList list;
  plan_collective({call.collective, call.size, call.members, call.fabric, call.setting, true}, list);
  Time time = list.launch;
  for (std::uint32_t phase = 0; phase < list.phase_count(); ++phase)
    time = std::min(time + estimate(call, list.phase(phase)), Time::horizon());
  return time;
}

// An algorithm that NCCL lacks takes the protocol that a ring would, and plain messages are judged as Simple.
Collective pick_algorithm(const CollectiveCall& call) {
  Collective best = call.collective;
  if (call.setting.costs.ideal) {
    if (best.algorithm == Collective::automatic) best.algorithm = textbook_algorithm(best.op);
    if (best.protocol != NcclProtocol::none) best.protocol = NcclProtocol::automatic;
    return best;
  }
  const NvlinkGroups groups(call);
  const TuningModel model(call, groups);
  std::optional<double> least;
  for (const Algorithm& algorithm : algorithms()) {
    const std::uint8_t row = algorithm_named(algorithm.name);
    if (!is_candidate(call.collective, row)) continue;
    for (const NcclProtocol protocol : protocols_for(call, groups, algorithm)) {
      const double time =
          call.members.size() > 1 ? model.time(algorithm.nccl, std::min(protocol, NcclProtocol::simple)) : 0;
      if (least && time >= *least) continue;
      least = time;
      best.algorithm = row;
      best.protocol = protocol;
    }
  }
  return best;
}

void send_with_nccl(Workload& workload, const JobContext& context) {
  workload.sends_with_nccl = true;
  workload.send_channels = pair_channels(workload.setting, context.fabric, context.gpus.front());
  workload.send_costs = kernel_costs(workload.setting, Kernel::point_to_point, NcclProtocol::simple);
  workload.send_costs.channel_rate = workload.send_channels.rate;
  workload.send_costs.socket_seconds_per_byte = socket_seconds_per_byte(context.costs);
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
        answer->second = pick_algorithm({collective, op.size, members, context.fabric, workload.setting});
      }
      collective.algorithm = answer->second.algorithm;
      collective.protocol = answer->second.protocol;
    }
  }
}

}  // namespace closim::inline collectives
