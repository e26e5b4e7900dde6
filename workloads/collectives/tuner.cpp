#include "workloads/collectives/tuner.hpp"

#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/channels.hpp"
#include "workloads/collectives/kernels.hpp"
#include "workloads/program/host_links.hpp"

namespace closim::inline collectives {
namespace {

Time phase_time(const CollectiveCall& call, const Phase& phase) {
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

// Gradients are reduced within sites first.
void prefer_by_site(const Fabric& fabric, std::span<const GpuId> members, Collective& collective) {
  const std::uint8_t row = algorithm_named("by_site");
  if (collective.algorithm == Collective::automatic && algorithms()[row].supports(collective.op) &&
      spans_sites(fabric, members))
    collective.algorithm = row;
}

}  // namespace

Time tuned_time(CollectiveCall call) {
  call.collective = pick_algorithm(call);
  call.first_member_only = true;
  TransferList list;
  plan_collective(call, list);
  Time time = list.launch;
  for (std::uint32_t phase = 0; phase < list.phase_count(); ++phase)
    time = std::min(time + phase_time(call, list.phase(phase)), Time::horizon());
  return time;
}

void send_with_nccl(Workload& workload, const JobContext& context) {
  workload.sends_with_nccl = true;
  workload.send_channels = pair_channels(workload.setting, context.fabric, context.gpus.front());
  workload.send_costs = send_kernel_costs(workload.setting);
  workload.send_costs.channel_rate = workload.send_channels.rate;
}

void tune(Workload& workload, const JobContext& context) {
  using CallKey = std::tuple<std::uint32_t, std::uint32_t, Bytes, CollectiveOp, std::uint8_t, NcclProtocol>;
  std::map<CallKey, Collective> choices;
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
      const auto [choice, is_new] =
          choices.try_emplace({op.grouping, grouping.group_of[tp_group], op.size, collective.op,
                               collective.algorithm, collective.protocol});
      if (is_new) {
        members.clear();
        for (const TpGroupId member : grouping.members[grouping.group_of[tp_group]])
          members.push_back(context.gpus[member.value * workload.tp_size]);
        if (op.purpose == Purpose::data) prefer_by_site(context.fabric, members, collective);
        choice->second = pick_algorithm({collective, op.size, members, context.fabric, workload.setting});
      }
      collective.algorithm = choice->second.algorithm;
      collective.protocol = choice->second.protocol;
    }
  }
}

}  // namespace closim::inline collectives
