#include "sim/executor/deadlock.hpp"

#include "base/format.hpp"

namespace closim::inline executor {
namespace {

constexpr std::size_t most_listed = 8;

// "rank 3" or "ranks 0-2, 5"
std::string name_ranks(std::vector<TpGroupId> tp_groups, std::uint32_t tp_size) {
  std::ranges::sort(tp_groups);
  std::vector<std::string> runs;
  for_each_run(tp_groups, std::identity(), [&](std::size_t first, std::size_t last) {
    if (runs.size() > most_listed) return;
    const std::uint32_t low = tp_groups[first].value * tp_size;
    const std::uint32_t high = (tp_groups[last].value + 1) * tp_size - 1;
    runs.push_back(low == high ? std::to_string(low) : fmt::format("{}-{}", low, high));
  });
  if (runs.size() > most_listed) runs.back() = "...";
  return fmt::format("{} {}", tp_groups.size() * tp_size == 1 ? "rank" : "ranks", fmt::join(runs, ", "));
}

// Where in its trace a TP group waits, if the operation has a name.
std::string at(const TpGroup& tp_group, OpId op) {
  const std::string& name = tp_group.submission->workload->names[tp_group.program->op(op).name];
  return name.empty() ? ""
                      : fmt::format(" (rank {} is at {})",
                                    tp_group.id.value * tp_group.submission->workload->tp_size, name);
}

std::string describe(const TpGroup& tp_group, const UnmatchedMessage& receive) {
  const std::uint32_t tp_size = tp_group.submission->workload->tp_size;
  const std::string place = at(tp_group, receive.receive);
  // A trace's own tags are renumbered, so its node says more.
  const std::string what =
      receive.sender == UnmatchedMessage::signal
          ? "a trigger"
          : fmt::format("{} from {}", place.empty() ? fmt::format("message {}", receive.tag) : "a message",
                        receive.sender == UnmatchedMessage::anyone ? "any rank"
                                                                   : name_ranks({receive.sender}, tp_size));
  return fmt::format("job {}: {} waiting for {}{}", quote(tp_group.submission->job.name),
                     name_ranks({tp_group.id}, tp_size), what, place);
}

std::string describe(const PendingCollective& collective) {
  std::vector<TpGroupId> present;
  for (const auto& [tp_group, op] : collective.arrived)
    std::ranges::copy(tp_group->members(), std::back_inserter(present));
  std::ranges::sort(present);
  std::vector<TpGroupId> absent = collective.members_of(0);
  std::erase_if(absent, [&](TpGroupId tp_group) { return std::ranges::binary_search(present, tp_group); });
  const std::uint32_t tp_size = collective.submission().workload->tp_size;
  return fmt::format("job {}: {} in {}, waiting for {} to join{}", quote(collective.submission().job.name),
                     name_ranks(present, tp_size), name_of(collective.operation().collective.op),
                     name_ranks(absent, tp_size),
                     at(*collective.arrived.front().first, collective.arrived.front().second));
}

}  // namespace

std::string describe_cut(const PlacedJob& job, std::span<const Edge> edges, const EdgeRouter& router) {
  for (const Edge& edge : edges) {
    const std::string why = router.explain(edge);
    if (why.empty()) continue;
    return fmt::format("job {} is cut in two, so rank {} waits for rank {}. {}", quote(job.name),
                       job.rank_of(edge.destination), job.rank_of(edge.source), why);
  }
  return fmt::format(
      "job {} is cut in two: the NVLink cable of a GPU between ranks {} and {} is down, or no one tree of "
      "switches joins their NICs",
      quote(job.name), job.rank_of(edges.front().source), job.rank_of(edges.back().destination));
}

std::string describe_deadlock(const std::map<SubmissionId, Submission>& running,
                              const PendingCollectives& collectives) {
  std::vector<std::string> waits;
  for (const PendingCollective* const collective : collectives.incomplete())
    waits.push_back(describe(*collective));
  for (const auto& [id, submission] : running) {
    for (const TpGroup& tp_group : submission.tp_groups) {
      for (const UnmatchedMessage& receive : tp_group.matcher.waiting_receives())
        waits.push_back(describe(tp_group, receive));
    }
  }
  if (waits.size() > most_listed) {
    waits[most_listed] = fmt::format("and {} more", format_count(waits.size() - most_listed));
    waits.resize(most_listed + 1);
  }
  return fmt::format("the jobs are deadlocked:\n  {}", fmt::join(waits, "\n  "));
}

}  // namespace closim::inline executor
