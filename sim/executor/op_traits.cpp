#include "sim/executor/op_traits.hpp"

#include <boost/pending/disjoint_sets.hpp>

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

void mark_repeats(const Program& program, bool loops, Signatures& signatures, ProgramTraits& traits) {
  std::vector<OpId> calls;
  for (const OpId id : program.ids()) {
    if (is_call(program.op(id))) calls.push_back(id);
  }
  const auto key = [&](OpId id) { return call_key(program.op(id)); };
  std::ranges::sort(calls, {}, key);
  const auto is_like = [&](std::size_t i, std::size_t other) {
    return other < calls.size() && key(calls[i]) == key(calls[other]);
  };
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (loops || is_like(i, i - 1) || is_like(i, i + 1))
      traits[calls[i]].signature = signatures.try_emplace(key(calls[i]), size32(signatures)).first->second;
  }
}

// The peers of a program's messages, or nothing if its all-to-alls are too few to hold a gang together.
std::optional<std::set<std::int32_t>> peers_of_gang(const Program& program, std::uint32_t grouping) {
  std::set<std::int32_t> peers;
  std::int64_t spare_meetings = 0;
  for (const OpId id : program.ids()) {
    const Op& op = program.op(id);
    if (op.kind == OpKind::collective && op.grouping == grouping) ++spare_meetings;
    if (op.kind == OpKind::compute || op.kind == OpKind::collective) continue;
    if ((op.kind != OpKind::send && op.kind != OpKind::receive) || op.peer == any_peer) return std::nullopt;
    if (op.kind == OpKind::send) --spare_meetings;
    peers.insert(op.peer);
  }
  return spare_meetings > 0 ? std::optional(peers) : std::nullopt;
}

// A gang has one program, and each of its messages goes to one other gang.
const Grouping* gangs_of(const Workload& workload) {
  std::optional<std::uint32_t> experts;
  workload.for_each_collective([&](const Op& op) {
    if (op.purpose == Purpose::expert) experts = op.grouping;
  });
  if (!experts) return nullptr;
  const Grouping& gangs = workload.groupings[*experts];
  std::vector<std::optional<std::set<std::int32_t>>> peers;
  peers.reserve(workload.programs.size());
  for (const Program& program : workload.programs) peers.push_back(peers_of_gang(program, *experts));
  const auto moves_as_one = [&](const std::vector<TpGroupId>& members) {
    if (members.empty()) return false;
    const std::uint32_t program = workload.program_of[members[0]];
    const auto has_program = [&](TpGroupId member) { return workload.program_of[member] == program; };
    const auto is_gang = [&](std::int32_t peer) {
      const auto shift = [peer](TpGroupId member) { return member + static_cast<std::uint32_t>(peer); };
      return std::ranges::equal(members, gangs.members[gangs.group_of[shift(members[0])]], {}, shift);
    };
    return peers[program] && std::ranges::all_of(members, has_program) &&
           std::ranges::all_of(*peers[program], is_gang);
  };
  return std::ranges::all_of(gangs.members, moves_as_one) ? &gangs : nullptr;
}

void add_meetings(const Grouping& grouping, WorkloadTraits& traits) {
  boost::disjoint_sets_with_storage<> joined(grouping.members.size());
  const std::span<const std::vector<TpGroupId>> gangs =
      grouping.members.empty() ? std::span<const std::vector<TpGroupId>>() : traits.gangs->members;
  for (const std::vector<TpGroupId>& gang : gangs) {
    for (const TpGroupId member : gang)
      joined.union_set(grouping.group_of[gang[0]], grouping.group_of[member]);
  }
  std::vector<Meeting>& meetings = traits.meetings.emplace_back(grouping.members.size());
  std::vector<std::uint32_t>& meeting_of = traits.meeting_of.emplace_back();
  for (std::uint32_t communicator = 0; communicator < meetings.size(); ++communicator) {
    meeting_of.push_back(static_cast<std::uint32_t>(joined.find_set(communicator)));
    meetings[meeting_of.back()].communicators.push_back(communicator);
  }
  for (const std::vector<TpGroupId>& gang : gangs) ++meetings[meeting_of[grouping.group_of[gang[0]]]].gangs;
}

}  // namespace

WorkloadTraits::WorkloadTraits(const Workload& workload, bool find_signatures, bool find_gangs)
    : gangs(find_gangs ? gangs_of(workload) : nullptr) {
  std::vector<std::uint64_t> tp_groups(workload.programs.size());
  for (const TpGroupId id : workload.program_of.ids()) {
    if (gangs == nullptr || gangs->members[gangs->group_of[id]][0] == id)
      ++tp_groups[workload.program_of[id]];
  }
  for (const Grouping& grouping : workload.groupings) {
    if (gangs != nullptr) add_meetings(grouping, *this);
  }
  const bool loops = workload.repeat_period && !workload.repeats_in_rounds;
  Signatures signatures;
  for (const Program& program : workload.programs) {
    const std::uint64_t copies = tp_groups[programs.size()];
    ProgramTraits& traits = programs.emplace_back(program.ids().size());
    if (find_signatures) mark_repeats(program, loops, signatures, traits);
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
