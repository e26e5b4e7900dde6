// Estimates how much it takes to simulate a job.
#include "sim/layout/bounds.hpp"

namespace closim::inline layout {
namespace {

// Each operation brings about two more events with it.
constexpr double work_per_operation = 3;
// All-to-alls that share the fabric can seldom be replayed.
constexpr double work_per_flow_between_domains = 2;

// From one TP group to each host of its group that NVLink does not reach.
double flows_between_domains(const Fabric& fabric, const PlacedJob& job, TpGroupId tp_group,
                             const Grouping& grouping) {
  std::set<HostId> hosts;
  for (const TpGroupId member : grouping.members[grouping.group_of[tp_group]]) {
    const Gpu& gpu = fabric.gpus()[job.gpu(member, 0)];
    if (gpu.domain != fabric.gpus()[job.gpu(tp_group, 0)].domain) hosts.insert(gpu.host);
  }
  return 1.0 * size32(hosts) * job.workload.tp_size;
}

double program_work(const Fabric& fabric, const PlacedJob& job, TpGroupId tp_group) {
  const Program& program = job.program(tp_group);
  std::map<std::uint32_t, double> exchanges;  // by grouping
  for (const OpId id : program.ids()) {
    const Op& op = program.op(id);
    if (op.kind == OpKind::collective && op.purpose == Purpose::expert) ++exchanges[op.grouping];
  }
  double work = work_per_operation * program.ids().size();
  for (const auto& [grouping, count] : exchanges)
    work += work_per_flow_between_domains * count *
            flows_between_domains(fabric, job, tp_group, job.workload.groupings[grouping]);
  return work;
}

}  // namespace

// The first TP group of each program stands for the others.
double expected_work(const Fabric& fabric, const PlacedJob& job) {
  std::vector<double> by_program(job.workload.programs.size());
  double work = 0;
  for (const TpGroupId tp_group : job.workload.program_of.ids()) {
    double& own = by_program[job.workload.program_of[tp_group]];
    if (own == 0) own = program_work(fabric, job, tp_group);
    work += own;
  }
  return work;
}

}  // namespace closim::inline layout
