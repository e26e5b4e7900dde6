#include "sim/executor/deadlock.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/format.hpp"

namespace closim {
namespace {

constexpr std::size_t most_listed = 8;

// "rank 3" or "ranks 0-2, 5"
std::string name_ranks(std::vector<TeamId> teams, std::uint32_t lanes) {
  std::ranges::sort(teams);
  std::vector<std::string> runs;
  for_each_run(teams, std::identity(), [&](std::size_t first, std::size_t last) {
    if (runs.size() > most_listed) return;
    const std::uint32_t low = teams[first].value * lanes;
    const std::uint32_t high = (teams[last].value + 1) * lanes - 1;
    runs.push_back(low == high ? std::to_string(low) : fmt::format("{}-{}", low, high));
  });
  if (runs.size() > most_listed) runs.back() = "...";
  return fmt::format("{} {}", teams.size() * lanes == 1 ? "rank" : "ranks", fmt::join(runs, ", "));
}

// Where in its trace a team waits, if the operation has a name.
std::string at(const Team& team, OpId op) {
  const std::string& name = team.job->workload.names[team.program->op(op).name];
  return name.empty() ? ""
                      : fmt::format(" (rank {} is at {})", team.id.value * team.job->workload.lanes, name);
}

std::string describe(const Team& team, const Letter& receive) {
  const std::uint32_t lanes = team.job->workload.lanes;
  const std::string place = at(team, receive.receive);
  // A trace's own tags are renumbered, so its node says more.
  const std::string what =
      receive.sender == Letter::signal
          ? "a trigger"
          : fmt::format("{} from {}", place.empty() ? fmt::format("message {}", receive.tag) : "a message",
                        receive.sender == Letter::anyone ? "any rank" : name_ranks({receive.sender}, lanes));
  return fmt::format("job {}: {} waiting for {}{}", quote(team.job->name), name_ranks({team.id}, lanes), what,
                     place);
}

std::string describe(const Gathering& gathering) {
  std::vector<TeamId> present;
  present.reserve(gathering.arrived.size());
  for (const auto& [team, op] : gathering.arrived) present.push_back(team->id);
  std::ranges::sort(present);
  std::vector<TeamId> absent = *gathering.members;
  std::erase_if(absent, [&](TeamId team) { return std::ranges::binary_search(present, team); });
  const std::uint32_t lanes = gathering.job().workload.lanes;
  return fmt::format("job {}: {} in {}, waiting for {} to join{}", quote(gathering.job().name),
                     name_ranks(present, lanes), name_of(gathering.operation().collective.op),
                     name_ranks(absent, lanes),
                     at(*gathering.arrived.front().first, gathering.arrived.front().second));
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

std::string describe_deadlock(std::span<const Team> teams, const Gatherings& gatherings) {
  std::vector<std::string> waits;
  for (const Gathering* const gathering : gatherings.incomplete()) waits.push_back(describe(*gathering));
  for (const Team& team : teams) {
    for (const Letter& receive : team.mailbox.waiting_receives()) waits.push_back(describe(team, receive));
  }
  if (waits.size() > most_listed) {
    waits[most_listed] = fmt::format("and {} more", format_count(waits.size() - most_listed));
    waits.resize(most_listed + 1);
  }
  return fmt::format("the jobs are deadlocked:\n  {}", fmt::join(waits, "\n  "));
}

}  // namespace closim
