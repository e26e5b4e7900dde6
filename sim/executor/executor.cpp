#include "sim/executor/executor.hpp"

#include <algorithm>

#include "base/diagnostics.hpp"
#include "sim/executor/deadlock.hpp"

namespace closim {
namespace {

// A job's teams lie side by side.
Team& teammate(Team& team, TeamId other) { return *(&team - team.id.value + other.value); }

TeamId peer_of(const Step& step) { return step.team->id + static_cast<std::uint32_t>(step.operation().peer); }

template <class T>
void erase_unordered(std::vector<T>& items, typename std::vector<T>::iterator item) {
  *item = items.back();
  items.pop_back();
}

}  // namespace

Executor::Executor(std::span<const PlacedJob> jobs, const Fabric& fabric, const Partitions& partitions)
    : fabric_(fabric), jobs_(jobs), homes_(partitions.count()) {
  for (const PlacedJob& job : jobs) {
    for (const TeamId id : job.workload.program_of.ids()) {
      const Program& program = job.program(id);
      teams_.push_back({&job, &program, id, partitions.of(job.gpu(id, 0))});
      ops_in_all_ += program.ids().size();
    }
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

void Executor::complete(PartitionId id, Ticket ticket, Time now) {
  Home& home = homes_[id];
  Pending& pending = home.pending[ticket];
  home.pending.release(ticket);
  if (pending.gathering.valid()) return home.lanes_ended.push_back(pending.gathering);
  Step& step = pending.step;
  const Op& op = step.operation();
  step.trail.add_delay(op.purpose, now - pending.since);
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
  for (const Launch& lane : home.launches) launch(id, lane, sink);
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
      pending.begun ? end(home, pending.step, now, sink) : begin(home, pending.step, now, sink);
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
  switch (op.kind) {
    case OpKind::compute:
      step.trail.free += op.duration;
      step.trail.add_delay(Purpose::tensor, op.folded);
      return home.timers.add(now + op.duration + op.folded, hold(home, {step, now, {}, true}));
    case OpKind::send:
    case OpKind::put: return send(home, step, now, sink);
    case OpKind::receive: return match(home, *step.team, {peer_of(step), op.tag, step.op, step.trail}, now);
    case OpKind::signal: deliver(home, step, {}); return home.ended.push_back(step);
    case OpKind::await: return match(home, *step.team, {{}, op.tag, step.op, step.trail}, now);
    case OpKind::collective: return home.arrivals.push_back(step);
  }
}

void Executor::end(Home& home, const Step& step, Time now, TransferSink& sink) {
  Team& team = *step.team;
  ++home.ops_done;
  team.finish = now;
  const Time earlier_free = std::exchange(team.trail, step.trail).free;
  team.trail.meet(earlier_free, now);
  team.program->for_each_successor(step.op, [&](OpId successor) {
    Step next{&team, successor, step.trail};
    if (const std::uint32_t dependencies = team.program->dependency_count(successor); dependencies > 1) {
      const auto join = std::ranges::find(team.joins, successor, &Team::Join::op);
      if (join == team.joins.end())
        return team.joins.push_back({successor, dependencies - 1, step.trail.free});
      join->free = std::max(join->free, step.trail.free);
      if (--join->missing > 0) return;
      next.trail.meet(join->free, now);
      erase_unordered(team.joins, join);
    }
    begin(home, next, now, sink);
  });
}

void Executor::send(Home& home, const Step& step, Time now, TransferSink& sink) {
  const PlacedJob& job = *step.team->job;
  const Op& op = step.operation();
  home.transfers.clear();
  for (std::uint32_t lane = 0; lane < job.workload.lanes; ++lane) {
    home.transfers.add_message(job.gpu(step.team->id, lane), job.gpu(peer_of(step), lane), op.size);
  }
  sink.start(step.team->home, hold(home, {step, now, {}, true}), {job.id, op.purpose}, home.transfers);
}

// Pairs a message with its receive, whichever comes second.
void Executor::match(Home& home, Team& team, const Team::Letter& letter, Time now) {
  const auto other = std::ranges::find_if(team.mailbox, [&](const Team::Letter& held) {
    return held.tag == letter.tag && held.sender == letter.sender &&
           held.receive.valid() != letter.receive.valid();
  });
  if (other == team.mailbox.end()) return team.mailbox.push_back(letter);
  Step step{&team, letter.receive.valid() ? letter.receive : other->receive, letter.trail};
  step.trail.meet(other->trail.free, now);
  team.mailbox.erase(other);
  home.ended.push_back(step);
}

void Executor::launch(PartitionId id, Launch launch, TransferSink& sink) {
  Home& home = homes_[id];
  const Gathering& gathering = gatherings_[launch.gathering];
  const Op& op = gathering.operation();
  home.members.clear();
  for (const TeamId team : *gathering.members) home.members.push_back(gathering.job().gpu(team, launch.lane));
  home.transfers.clear();
  if (home.members.size() > 1) {
    algorithms()[op.collective.algorithm].add_transfers({op.collective, op.size, home.members, fabric_},
                                                        home.transfers);
  }
  sink.start(id, hold(home, {{}, {}, launch.gathering, true}), {gathering.job().id, op.purpose},
             home.transfers);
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
    for (const GatheringId gathering : home.lanes_ended) {
      if (--gatherings_[gathering].lanes_left == 0) end_gathering(gathering, now, woken);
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

void Executor::end_gathering(GatheringId id, Time now, PartitionSet& woken) {
  Gathering& gathering = gatherings_[id];
  gathering.trail.add_delay(gathering.operation().purpose, now - gathering.started);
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
      if (team->finish > end.finish) end = {team->finish, team->trail};
      free = std::max(free, team->trail.free);
    }
    end.trail.meet(free, end.finish);
    ends.push_back(end);
  }
  return ends;
}

}  // namespace closim
