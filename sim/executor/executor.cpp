#include "sim/executor/executor.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/diagnostics.hpp"
#include "sim/executor/deadlock.hpp"
#include "workloads/collectives/algorithms.hpp"

namespace closim {
namespace {

// A job's teams lie side by side.
Team& teammate(Team& team, TeamId other) { return *(&team - team.id.value + other.value); }

TeamId peer_of(const Step& step) { return step.team->id + static_cast<std::uint32_t>(step.operation().peer); }

// One team of each program comes first, so that a pipeline shows all its stages.
void watch(std::span<Team> teams, std::uint32_t most) {
  std::set<const Program*> shown;
  for (const bool new_programs_only : {true, false}) {
    for (Team& team : teams) {
      if (most == 0) return;
      if (!team.intervals.empty() || team.program->ids().size() == 0 ||
          (new_programs_only && !shown.insert(team.program).second))
        continue;
      team.intervals.resize(team.program->ids().size());
      --most;
    }
  }
}

// The request crosses first, and the data comes back.
void add_read(GpuId reader, GpuId owner, Bytes size, const Fabric& fabric, TransferList& list) {
  list.edges.push_back({.source = reader, .destination = owner, .bytes = {}, .enters = 1});
  list.edges.push_back({.source = owner, .destination = reader, .bytes = size, .leaves = 1, .enters = 2});
  list.close_transfer({.shape = Shape::tree,
                       .steps = 2,
                       .crossings = fabric.gpus()[reader].domain == fabric.gpus()[owner].domain ? 0U : 2U});
}

// A finished collective's buffer is kept for the next one unless it is larger than this.
constexpr std::size_t most_kept_edges = 4096;

}  // namespace

Executor::Executor(std::span<const PlacedJob> jobs, const Fabric& fabric, const Partitions& partitions,
                   std::uint32_t watched_teams)
    : fabric_(fabric), jobs_(jobs), homes_(partitions.count()) {
  for (const PlacedJob& job : jobs) {
    for (const TeamId id : job.workload.program_of.ids()) {
      const Program& program = job.program(id);
      teams_.push_back({&job, &program, id, partitions.of(job.gpu(id, 0))});
      ops_in_all_ += program.ids().size();
    }
    watch(std::span(teams_).last(job.workload.program_of.size()), watched_teams);
  }
  for (Team& team : teams_) {
    Home& home = homes_[team.home];
    for (const OpId root : team.program->roots()) {
      const Time start = team.job->start + team.program->op(root).not_before;
      home.timers.add(start, hold(home, {{&team, root, {start}}, start, {}, false}));
    }
  }
}

Ticket Executor::hold(Home& home, const Pending& pending) {
  const Ticket ticket = home.pending.acquire();
  home.pending[ticket] = pending;
  return ticket;
}

// Of a collective's phases, one that the switches' links held back counts before one at its hosts' rate.
void Executor::blame(PartitionId home, Ticket ticket, LinkId link) {
  LinkId& held_by = homes_[home].pending[ticket].held_by;
  if (link.valid() && (!held_by.valid() || fabric_.is_nvlink(held_by) || !fabric_.is_host_link(link)))
    held_by = link;
}

void Executor::complete(PartitionId id, Ticket ticket, Time now) {
  Home& home = homes_[id];
  Pending& pending = home.pending[ticket];
  home.pending.release(ticket);
  if (pending.plan.valid()) return home.timers.add(now, hold(home, Pending(pending)));
  if (pending.gathering.valid())
    return void(home.lanes_ended.emplace_back(pending.gathering, pending.held_by));
  Step& step = pending.step;
  const Op& op = step.operation();
  step.trail.add_wait(op, now - pending.since, pending.held_by);
  home.ended.push_back(step);
  if (op.kind == OpKind::send) deliver(home, step, step.team->id);
}

void Executor::deliver(Home& home, const Step& step, TeamId sender) {
  Team& receiver = teammate(*step.team, peer_of(step));
  (receiver.home == step.team->home ? home.inbox : home.outbox)
      .push_back({&receiver, {sender, step.operation().tag, {}, step.trail}});
}

void Executor::run(PartitionId id, Time now, TransferSink& sink) {
  Home& home = homes_[id];
  for (const Launch& lane : home.launches) launch(id, lane, now, sink);
  home.launches.clear();
  for (std::size_t next = 0;;) {
    if (!home.inbox.empty()) {
      for (const Delivery& delivery : home.inbox) match(home, *delivery.receiver, delivery.letter, now);
      home.inbox.clear();
    } else if (next < home.ended.size()) {
      end(home, Step(home.ended[next++]), now, sink);
    } else if (home.timers.next() <= now) {
      const Ticket ticket = home.timers.pop();
      const Pending pending = home.pending[ticket];
      home.pending.release(ticket);
      if (pending.plan.valid()) {
        start_phase(id, pending, sink);
      } else {
        pending.begun ? end(home, pending.step, now, sink) : begin(home, pending.step, now, sink);
      }
    } else {
      break;
    }
  }
  home.ended.clear();
}

void Executor::begin(Home& home, Step step, Time now, TransferSink& sink) {
  const Op& op = step.operation();
  const Time earliest = step.team->job->start + op.not_before;
  if (earliest > now) return home.timers.add(earliest, hold(home, {step, now, {}, false}));
  step.trail.meet(earliest, now);
  if (!step.team->intervals.empty()) step.team->intervals[step.op].begin = now;
  switch (op.kind) {
    case OpKind::compute: return compute(home, step, now);
    case OpKind::send:
    case OpKind::get:
    case OpKind::put: return send(home, step, now, sink);
    case OpKind::receive:
      return match(home, *step.team,
                   {op.peer == any_peer ? Letter::anyone : peer_of(step), op.tag, step.op, step.trail}, now);
    case OpKind::signal: deliver(home, step, Letter::signal); return home.ended.push_back(step);
    case OpKind::await: return match(home, *step.team, {Letter::signal, op.tag, step.op, step.trail}, now);
    case OpKind::collective: return home.arrivals.push_back(step);
  }
}

void Executor::compute(Home& home, Step step, Time now) {
  Team& team = *step.team;
  const Op& op = step.operation();
  const double slowdown = team.job->workload.slowdown(team.id);
  const Time duration = slowdown == 1 ? op.duration : Time::rounded(op.duration.real() * slowdown);
  Time start = now;
  if (op.stream > 0) {
    if (op.stream >= team.streams_busy_until.size()) team.streams_busy_until.resize(op.stream + 1U);
    start = std::max(now, team.streams_busy_until[op.stream]);
    team.streams_busy_until[op.stream] = std::min(start + duration, Time::horizon());
    if (!team.intervals.empty()) team.intervals[step.op].begin = start;
  }
  step.trail.free += start - now + duration;
  step.trail.add_delay(Purpose::tensor, op.folded);
  home.timers.add(start + duration + op.folded, hold(home, {step, now, {}, true}));
}

void Executor::end(Home& home, const Step& step, Time now, TransferSink& sink) {
  Team& team = *step.team;
  ++home.ops_done;
  team.finish = now;
  if (!team.intervals.empty()) team.intervals[step.op].end = now;
  const Time earlier_free = std::exchange(team.trail, step.trail).free;
  team.trail.meet(earlier_free, now);
  team.program->for_each_successor(step.op, [&](OpId successor) {
    Step next{&team, successor, step.trail};
    if (const std::uint32_t dependencies = team.program->dependency_count(successor); dependencies > 1) {
      const auto join = std::ranges::lower_bound(team.joins, successor, std::greater<>(), &Team::Join::op);
      if (join == team.joins.end() || join->op != successor)
        return void(team.joins.insert(join, {successor, dependencies - 1, step.trail.free}));
      join->free = std::max(join->free, step.trail.free);
      if (--join->missing > 0) return;
      next.trail.meet(join->free, now);
      team.joins.erase(join);
    }
    begin(home, next, now, sink);
  });
}

void Executor::send(Home& home, const Step& step, Time now, TransferSink& sink) {
  const PlacedJob& job = *step.team->job;
  const Op& op = step.operation();
  home.transfers.clear();
  for (std::uint32_t lane = 0; lane < job.workload.lanes; ++lane) {
    const GpuId own = job.gpu(step.team->id, lane);
    const GpuId peer = job.gpu(peer_of(step), lane);
    op.kind == OpKind::get ? add_read(own, peer, op.size, fabric_, home.transfers)
                           : home.transfers.add_message(own, peer, op.size);
  }
  home.transfers.close_phase();
  sink.start(step.team->home, hold(home, {step, now, {}, true}), {job.id, op.purpose},
             home.transfers.phase(0));
}

void Executor::match(Home& home, Team& team, const Letter& letter, Time now) {
  const std::optional<Letter> other = team.mailbox.match(letter);
  if (!other) return;
  Step step{&team, letter.receive.valid() ? letter.receive : other->receive, letter.trail};
  step.trail.meet(other->trail.free, now);
  home.ended.push_back(step);
}

void Executor::launch(PartitionId id, Launch launch, Time now, TransferSink& sink) {
  Home& home = homes_[id];
  const Gathering& gathering = gatherings_[launch.gathering];
  const Op& op = gathering.operation();
  home.members.clear();
  for (const TeamId team : *gathering.members) home.members.push_back(gathering.job().gpu(team, launch.lane));
  const Pending lane{{}, {}, launch.gathering, true, home.plans.acquire()};
  Plan& plan = home.plans[lane.plan];
  plan_collective({op.collective, op.size, home.members, fabric_, gathering.job().workload.setting},
                  plan.list);
  plan.next_phase = 0;
  plan.list.launch > Time{} ? home.timers.add(now + plan.list.launch, hold(home, lane))
                            : start_phase(id, lane, sink);
}

void Executor::start_phase(PartitionId id, Pending lane, TransferSink& sink) {
  Home& home = homes_[id];
  Plan& plan = home.plans[lane.plan];
  const Phase phase = plan.list.phase_count() > 0 ? plan.list.phase(plan.next_phase++) : Phase{};
  const bool last = plan.next_phase == plan.list.phase_count();
  if (last) home.plans.release(std::exchange(lane.plan, {}));
  const Gathering& gathering = gatherings_[lane.gathering];
  sink.start(id, hold(home, lane), {gathering.job().id, gathering.operation().purpose}, phase);
  if (last && plan.list.edges.capacity() > most_kept_edges) plan.list = {};
}

PartitionSet Executor::exchange(PartitionSet ran, Time now) {
  PartitionSet woken;
  ran.for_each([&](PartitionId id) {
    Home& home = homes_[id];
    for (const Delivery& delivery : home.outbox) {
      homes_[delivery.receiver->home].inbox.push_back(delivery);
      woken.add(delivery.receiver->home);
    }
    for (const Step& step : home.arrivals) {
      if (const GatheringId full = gatherings_.arrive(step, now); full.valid()) start_gathering(full, woken);
    }
    for (const auto& [gathering, held_by] : home.lanes_ended) {
      if (--gatherings_[gathering].lanes_left == 0) end_gathering(gathering, held_by, now, woken);
    }
    home.outbox.clear();
    home.arrivals.clear();
    home.lanes_ended.clear();
  });
  return woken;
}

// The lanes start in different members' partitions, so that threads share the work of routing them.
void Executor::start_gathering(GatheringId id, PartitionSet& woken) {
  const Gathering& gathering = gatherings_[id];
  const std::vector<TeamId>& members = *gathering.members;
  for (std::uint32_t lane = 0; lane < gathering.lanes_left; ++lane) {
    const TeamId member = members[lane * members.size() / gathering.lanes_left];
    const PartitionId home = teammate(*gathering.arrived.front().first, member).home;
    homes_[home].launches.push_back({id, lane});
    woken.add(home);
  }
}

void Executor::end_gathering(GatheringId id, LinkId held_by, Time now, PartitionSet& woken) {
  Gathering& gathering = gatherings_[id];
  gathering.trail.add_wait(gathering.operation(), now - gathering.started, held_by);
  for (const auto& [team, op] : gathering.arrived) {
    homes_[team->home].ended.push_back({team, op, gathering.trail});
    woken.add(team->home);
  }
  gatherings_.release(id);
}

std::uint64_t Executor::ops_done() const {
  std::uint64_t done = 0;
  for (const Home& home : homes_) done += home.ops_done;
  return done;
}

std::vector<JobEnd> Executor::job_ends() const {
  if (ops_done() < ops_in_all_) throw StuckError(describe_deadlock(teams_, gatherings_));
  std::vector<JobEnd> ends;
  auto team = teams_.begin();
  for (const PlacedJob& job : jobs_) {
    JobEnd end{job.start, {job.start}};
    Time free = job.start;
    for (; team != teams_.end() && team->job == &job; ++team) {
      if (team->finish > end.finish) std::tie(end.finish, end.trail) = std::tie(team->finish, team->trail);
      if (!team->intervals.empty()) end.watched.emplace_back(team->id, team->intervals);
      free = std::max(free, team->trail.free);
    }
    end.trail.meet(free, end.finish);
    ends.push_back(std::move(end));
  }
  return ends;
}

}  // namespace closim
