#include "sim/executor/op_traits.hpp"

namespace closim::inline executor {
namespace {

bool is_call(const Op& op) {
  return op.kind == OpKind::send || op.kind == OpKind::put || op.kind == OpKind::get ||
         op.kind == OpKind::collective;
}

// All that an operation's transfers depend on, besides who runs it.
auto call_key(const Op& op) {
  const Collective& call = op.collective;
  return std::tuple(op.peer, op.tp_rank, op.size.value, op.kind, op.purpose, op.grouping, call.op,
                    call.algorithm, call.protocol, call.returning, call.repeats);
}

using Signatures = std::map<decltype(call_key({})), SignatureId>;

void mark_repeats(const Program& program, Signatures& signatures, ProgramTraits& traits) {
  std::vector<OpId> calls;
  for (const OpId id : program.ids()) {
    if (is_call(program.op(id))) calls.push_back(id);
  }
  const auto key = [&](OpId id) { return call_key(program.op(id)); };
  std::ranges::sort(calls, {}, key);
  for (std::size_t i = 1; i < calls.size(); ++i) {
    if (key(calls[i - 1]) != key(calls[i])) continue;
    const SignatureId signature = signatures.try_emplace(key(calls[i]), size32(signatures)).first->second;
    traits[calls[i - 1]].signature = signature;
    traits[calls[i]].signature = signature;
  }
}

void mark_lockstep(const Program& program, std::uint32_t grouping, ProgramTraits& traits) {
  IdVector<OpId, std::uint32_t> met_together(traits.size());
  for (const OpId id : program.ids()) {
    const Op& op = program.op(id);
    const bool of_group = op.kind == OpKind::collective && op.grouping == grouping;
    // A compute on a stream also waits for its TP group's other computes.
    traits[id].begins_together = met_together[id] > 0 && met_together[id] == program.dependency_count(id) &&
                                 (of_group || (op.kind == OpKind::compute && op.stream == 0));
    traits[id].ends_together = of_group || traits[id].begins_together;
    if (traits[id].ends_together) program.for_each_successor(id, [&](OpId next) { ++met_together[next]; });
  }
  for (const OpId id : program.ids()) {
    bool parts = false;
    program.for_each_successor(id, [&](OpId next) { parts = parts || !traits[next].begins_together; });
    traits[id].members_go_on = traits[id].ends_together && (program.is_last(id) || parts);
  }
}

// The one with the most collectives.
std::uint32_t busiest_grouping(const Workload& workload) {
  std::vector<std::uint64_t> collectives(workload.groupings.size());
  workload.for_each_collective([&](const Op& op) { ++collectives[op.grouping]; });
  return static_cast<std::uint32_t>(std::ranges::max_element(collectives) - collectives.begin());
}

bool run_alike(const Workload& workload, const std::vector<TpGroupId>& members) {
  return std::ranges::all_of(members, [&](TpGroupId member) {
    return workload.program_of[member] == workload.program_of[members[0]] &&
           workload.slowdown(member) == workload.slowdown(members[0]);
  });
}

}  // namespace

WorkloadTraits::WorkloadTraits(const Workload& workload, bool find_signatures, bool find_lockstep) {
  const std::uint32_t grouping = busiest_grouping(workload);
  if (find_lockstep && !workload.groupings.empty()) {
    for (const std::vector<TpGroupId>& members : workload.groupings[grouping].members) {
      if (members.size() > 1 && run_alike(workload, members)) lockstep_groups.push_back(&members);
    }
  }
  std::vector<std::uint64_t> tp_groups(workload.programs.size());
  for (const std::uint32_t program : workload.program_of) ++tp_groups[program];
  Signatures signatures;
  for (const Program& program : workload.programs) {
    const std::uint64_t copies = tp_groups[programs.size()];
    ProgramTraits& traits = programs.emplace_back(program.ids().size());
    if (find_signatures) mark_repeats(program, signatures, traits);
    if (!lockstep_groups.empty()) mark_lockstep(program, grouping, traits);
    for (const OpId id : program.ids()) {
      traits[id].is_last = program.is_last(id);
      ops += copies;
      last_ops += traits[id].is_last ? copies : 0;
      calls += is_call(program.op(id)) ? copies : 0;
      repeated_calls += traits[id].signature.valid() ? copies : 0;
    }
  }
}

}  // namespace closim::inline executor
