#include "workloads/traces/trace_builder.hpp"

#include <queue>

#include "base/format.hpp"

namespace closim::inline traces {

std::uint32_t TraceBuilder::name(const std::string& text) {
  const auto [entry, is_new] = names_.try_emplace(text, size32(workload_.names));
  if (is_new) workload_.names.push_back(text);
  return entry->second;
}

std::uint32_t TraceBuilder::tag(std::uint64_t number) {
  return tags_.try_emplace(number, size32(tags_)).first->second;
}

std::uint32_t TraceBuilder::group(const std::vector<TpGroupId>& members) {
  const auto [entry, is_new] = groupings_.try_emplace(members);
  if (is_new) entry->second = workload_.add_group(members);
  return entry->second;
}

template <class... Args>
void TraceBuilder::fail(const NodeLocation& where, fmt::format_string<Args...> format, Args&&... args) const {
  const std::string problem = fmt::format(format, std::forward<Args>(args)...);
  throw InputError({files_.at(where.rank), where.line, where.line > 0 ? 1 : 0},
                   fmt::format("rank {}, {}: {}", where.rank, workload_.names[where.name], problem));
}

// `missing` counts each node's unmet dependencies. Following those from any node leads into a cycle.
void TraceBuilder::refuse_cycle(std::uint32_t rank, const RankGraph& graph,
                                const std::vector<std::uint32_t>& missing) const {
  constexpr std::size_t most_shown = 6;
  std::vector<std::uint32_t> waits_for(graph.nodes.size());
  std::uint32_t node = 0;
  for (const auto& [later, earlier] : graph.waits) {
    if (missing[earlier] == 0) continue;
    waits_for[later] = earlier;
    node = later;
  }
  CLOSIM_ASSERT(missing[node] > 0);
  for (std::size_t step = 0; step < graph.nodes.size(); ++step) node = waits_for[node];
  std::vector<std::string> cycle;
  for (std::uint32_t at = waits_for[node]; at != node && cycle.size() < most_shown; at = waits_for[at])
    cycle.push_back(workload_.names[graph.nodes[at].op.name]);
  fail({rank, graph.nodes[node].op.name, graph.nodes[node].line},
       "it waits for itself in a cycle{}{}; remove one of the dependencies", cycle.empty() ? "" : " through ",
       fmt::join(cycle, ", "));
}

void TraceBuilder::check_collective(const Op& op, OpId id, const NodeLocation& where) {
  const std::uint32_t group = workload_.groupings[op.grouping].group_of[TpGroupId{where.rank}];
  FirstCall& first =
      calls_.try_emplace({op.grouping, group, op.tag}, FirstCall{op.collective.op, op.size, where})
          .first->second;
  if (op.collective.op == CollectiveOp::alltoall) first.ranks.emplace_back(where.rank, id);
  if (first.op == op.collective.op && (first.size == op.size || first.op == CollectiveOp::alltoall)) return;
  fail(where,
       "this {} of {} bytes meets the {} of {} bytes at rank {}, {}; check that the files are of one run",
       name_of(op.collective.op), format_count(static_cast<std::uint64_t>(op.size.value)), name_of(first.op),
       format_count(static_cast<std::uint64_t>(first.size.value)), first.where.rank,
       workload_.names[first.where.name]);
}

void TraceBuilder::count_message(const Op& op, const NodeLocation& where) {
  const bool sends = op.kind == OpKind::send;
  TraceCounts::Tally& tally = sends ? counts.sends : counts.receives;
  tally.add(op.size);
  if (!sends && (op.peer == any_peer || op.tag == any_tag)) {
    Unmatched& unmatched = wildcards_[where.rank];
    unmatched = {unmatched.sends_over_receives - 1, where};
    return;
  }
  const std::uint32_t peer = where.rank + static_cast<std::uint32_t>(op.peer);
  const MessageKey key = sends ? MessageKey{peer, where.rank, op.tag} : MessageKey{where.rank, peer, op.tag};
  const auto entry = unmatched_.try_emplace(key).first;
  Unmatched& unmatched = entry->second;
  unmatched.sends_over_receives += sends ? 1 : -1;
  if (sends == (unmatched.sends_over_receives > 0)) unmatched.last = where;
  if (unmatched.sends_over_receives == 0) unmatched_.erase(entry);
}

// A topological sort. Ties go in the file's order, so that all ranks number their collectives alike.
void TraceBuilder::add_rank(std::uint32_t rank, const RankGraph& graph) {
  CLOSIM_ASSERT(rank < workload_.programs.size());
  files_[rank] = graph.file;
  std::vector<std::vector<std::uint32_t>> successors(graph.nodes.size());
  std::vector<std::vector<OpId>> after(graph.nodes.size());
  std::vector<std::uint32_t> missing(graph.nodes.size());
  for (const auto& [later, earlier] : graph.waits) {
    successors[earlier].push_back(later);
    ++missing[later];
  }
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ready;
  for (std::uint32_t node = 0; node < missing.size(); ++node) {
    if (missing[node] == 0) ready.push(node);
  }
  Program& program = workload_.programs[rank];
  std::map<std::uint32_t, OpId> last_call;  // by grouping
  while (!ready.empty()) {
    const std::uint32_t node = ready.top();
    ready.pop();
    Op op = graph.nodes[node].op;
    const NodeLocation where{rank, op.name, graph.nodes[node].line};
    if (op.kind == OpKind::collective) {
      const OpId previous = last_call[op.grouping];
      after[node].push_back(previous);
      op.tag = previous.valid() ? program.op(previous).tag + 1 : 0;
    }
    if (op.kind == OpKind::send || op.kind == OpKind::receive) count_message(op, where);
    const std::vector<OpId> inputs = std::move(after[node]);  // frees them early
    const OpId id = program.add(op, inputs);
    if (op.kind == OpKind::collective) {
      check_collective(op, id, where);
      last_call[op.grouping] = id;
    }
    if (!graph.nodes[node].work.empty()) untimed_.push_back({rank, id, graph.nodes[node].work});
    for (const std::uint32_t successor : successors[node]) {
      after[successor].push_back(id);
      --missing[successor];
      if (missing[successor] == 0) ready.push(successor);
    }
  }
  if (program.ids().size() < graph.nodes.size()) refuse_cycle(rank, graph, missing);
}

void TraceBuilder::repeat_first_ranks(std::uint32_t count) {
  CLOSIM_ASSERT(count >= 1 && count <= workload_.programs.size());
  workload_.programs.resize(count);
  for (const TpGroupId rank : workload_.program_of.ids()) workload_.program_of[rank] = rank.value % count;
}

// The ranks of an all-to-all may send different amounts. Their calls then all get the largest size, by which
// the protocol is chosen, and point to the list of each one's own.
void TraceBuilder::list_unequal_sizes() {
  for (const auto& [key, call] : calls_) {
    std::map<std::uint32_t, Bytes> by_program;
    for (const auto& [rank, id] : call.ranks) by_program[rank] = workload_.programs[rank].op(id).size;
    if (std::ranges::all_of(by_program, [size = call.size](const auto& own) { return own.second == size; }))
      continue;
    std::vector<Bytes>& sizes = workload_.unequal_sizes.emplace_back();
    for (const TpGroupId member : workload_.groupings[std::get<0>(key)].members[std::get<1>(key)])
      sizes.push_back(by_program[workload_.program_of[member]]);
    const Bytes largest = std::ranges::max(sizes);
    for (const auto& [rank, id] : call.ranks) {
      Op& op = workload_.programs[rank].op(id);
      op.size = largest;
      op.peer = static_cast<std::int32_t>(workload_.unequal_sizes.size());
    }
  }
}

Trace TraceBuilder::finish() && {
  list_unequal_sizes();
  for (const auto& [key, unmatched] : unmatched_) {
    const auto [receiver, sender, tag] = key;
    if (unmatched.sends_over_receives < 0)
      fail(unmatched.last,
           "no send of rank {} matches this receive; check its peer and tag, and that the trace is whole",
           sender);
    wildcards_[receiver].sends_over_receives += unmatched.sends_over_receives;
    if (wildcards_[receiver].sends_over_receives > 0) {
      fail(unmatched.last,
           "no receive of rank {} matches this send; check its peer and tag, and that the trace is whole",
           receiver);
    }
  }
  for (const auto& [receiver, unmatched] : wildcards_) {
    if (unmatched.sends_over_receives < 0)
      fail(unmatched.last, "no send is left to match this receive; check that the trace is whole");
  }
  Trace trace;
  trace.ranks = size32(workload_.program_of);
  trace.counts = counts;
  trace.build = [workload = std::move(workload_), untimed = std::move(untimed_)](const JobContext& context) {
    Workload placed = workload;
    placed.setting = context.setting();
    for (const auto& [program, op, work] : untimed)
      placed.programs[program].op(op).duration = work.time_on(context.host.gpu);
    return placed;
  };
  return trace;
}

}  // namespace closim::inline traces
