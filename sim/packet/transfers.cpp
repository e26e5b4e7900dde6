#include "sim/packet/transfers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace closim {
namespace {

constexpr std::int64_t chain_slice = 128 * 1024;

}  // namespace

Transfers::Transfers(const Network& network, const Partitions& partitions,
                     IdVector<PartitionId, Shard>& shards, Nics& nics, Executor& executor, LinkLoads* loads,
                     const EngineHooks& hooks)
    : fabric_(network.router->fabric()),
      transport_(network.transport),
      health_(network.health),
      partitions_(partitions),
      shards_(shards),
      nics_(nics),
      executor_(executor),
      loads_(loads),
      hooks_(hooks),
      homes_(partitions.count()),
      nvlink_busy_until_(fabric_.gpus().size()) {}

EdgeRunId Transfers::add_run(const EdgeRun& run) {
  Pool<EdgeRunId, EdgeRun>& runs = homes_[partitions_.of(run.edge.source)].runs;
  const EdgeRunId id = runs.acquire();
  runs[id] = run;
  runs[id].unfinished = run.steps * stripes(run.edge);
  return id;
}

void Transfers::start(PartitionId id, Ticket ticket, Label label, const TransferList& list) {
  Home& home = homes_[id];
  if (list.edges.empty()) return home.returned.push_back(ticket);
  const RequestId request = home.requests.acquire();
  home.requests[request] = {ticket, list.edges.size()};
  for (const Transfer& transfer : list.transfers) {
    const std::span<const Edge> edges = list.edges_of(transfer);
    if (edges.size() == 1 && partitions_.of(edges[0].source) == id) {
      post_steps(shards_[id], add_run({edges[0], label, id, request, shards_[id].now}));
    } else {
      home.handovers.push_back({{edges.begin(), edges.end()}, transfer.steps, label, request});
    }
  }
}

void Transfers::hand_over(PartitionId home, const Handover& handover, Time now, PartitionSet& woken) {
  const std::vector<Edge>& edges = handover.edges;
  const bool ring = edges.size() > 1 && edges.back().destination == edges.front().source;
  const auto slices = static_cast<std::uint64_t>(
      edges.size() == 1 ? 1 : std::max<std::int64_t>(edges[0].bytes.value / chain_slice, 1));
  const std::uint64_t steps = ring ? handover.steps : slices;
  std::vector<EdgeRunId> ids;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const bool last = i + 1 == edges.size();
    ids.push_back(add_run({.edge = edges[i],
                           .label = handover.label,
                           .home = home,
                           .request = handover.request,
                           .start = now,
                           .steps = steps,
                           .feeding_steps = ring   ? steps - 1
                                            : last ? 0
                                                   : steps,
                           .head_start = ring     ? 1
                                         : i == 0 ? steps
                                                  : 0,
                           .inputs_per_step = stripes(edges[(i + edges.size() - 1) % edges.size()])}));
  }
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const PartitionId partition = partitions_.of(edges[i].source);
    homes_[partition].runs[ids[i]].next = ids[(i + 1) % ids.size()];
    homes_[partition].starting.push_back(ids[i]);
    woken.add(partition);
  }
}

void Transfers::resume(Shard& shard) {
  for (const EdgeRunId id : homes_[shard.id].starting) post_steps(shard, id);
  homes_[shard.id].starting.clear();
}

void Transfers::post_steps(Shard& shard, EdgeRunId id) {
  EdgeRun& run = homes_[shard.id].runs[id];
  const auto traffic_class = static_cast<std::uint8_t>(loads_ != nullptr ? loads_->classes.of(run.label) : 0);
  for (; run.posted < std::min(run.steps, run.head_start + run.inputs / run.inputs_per_step); ++run.posted) {
    const Bytes bytes =
        run.edge.bytes.part(static_cast<std::int64_t>(run.posted), static_cast<std::int64_t>(run.steps));
    const bool feeds = run.posted < run.feeding_steps;
    if (!nics_.edges().crosses_fabric(run.edge)) {
      send_over_nvlink(shard, id, bytes, feeds);
      continue;
    }
    for (std::uint32_t stripe = 0; stripe < stripes(run.edge); ++stripe) {
      QueuePair& pair = nics_.connection(shard, run.edge, stripe, run.label.job);
      count_nvlink(run, run.edge.source, pair.route.relay, bytes.part(stripe, stripes(run.edge)));
      nics_.post(shard, pair, bytes.part(stripe, stripes(run.edge)), id, feeds ? run.next : EdgeRunId{},
                 traffic_class);
    }
  }
}

void Transfers::count_nvlink(const EdgeRun& run, GpuId from, GpuId to, Bytes bytes) {
  if (loads_ == nullptr || from == to) return;
  for (const LinkId link : {up_link(fabric_.gpus()[from].nvlink), down_link(fabric_.gpus()[to].nvlink)}) {
    loads_->wire_bytes[loads_->index(link, loads_->classes.of(run.label))] += bytes.real();
  }
}

// NVLink carries whole messages, first come first served. A domain lies within one partition.
void Transfers::send_over_nvlink(Shard& shard, EdgeRunId id, Bytes bytes, bool feeds) {
  const EdgeRun& run = homes_[shard.id].runs[id];
  Time done = shard.now;
  for (std::size_t side = 0; side < 2 && run.edge.source != run.edge.destination; ++side) {
    const GpuId gpu = side == 0 ? run.edge.source : run.edge.destination;
    const LinkId link = up_link(fabric_.gpus()[gpu].nvlink);
    if (!health_.up(link))
      throw StuckError(fmt::format("the NVLink cable of {} is down", fabric_.name(fabric_.from(link))));
    Time& busy_until = nvlink_busy_until_[gpu].at(side);
    busy_until =
        std::max(busy_until, shard.now) +
        Time::from_seconds(bytes.real() * 8 /
                           (health_.bits_per_second(fabric_, link) * transport_.scale_up.efficiency));
    done = std::max(done, busy_until + transport_.scale_up.latency);
  }
  count_nvlink(run, run.edge.source, run.edge.destination, bytes);
  shard.set_timer(done, LinkId{0}, EventKind::nvlink_done, nullptr, 2 * id.value + (feeds ? 1 : 0));
}

void Transfers::finish_nvlink(Shard& shard, std::uint32_t tag) {
  const EdgeRunId id{tag / 2};
  if (tag % 2 == 1) nics_.news(shard.id).fed.push_back(homes_[shard.id].runs[id].next);
  nics_.news(shard.id).finished.push_back(id);
}

bool Transfers::follow_up(Shard& shard) {
  Home& home = homes_[shard.id];
  Nics::News& news = nics_.news(shard.id);
  for (const EdgeRunId id : news.fed) {
    ++home.runs[id].inputs;
    post_steps(shard, id);
  }
  for (const EdgeRunId id : news.finished) finish_message(shard, id);
  news.fed.clear();
  news.finished.clear();
  if (home.returned.empty()) return false;
  for (const Ticket ticket : home.returned) executor_.complete(shard.id, ticket, shard.now);
  home.returned.clear();
  return true;
}

void Transfers::finish_message(Shard& shard, EdgeRunId id) {
  Home& home = homes_[shard.id];
  EdgeRun& run = home.runs[id];
  if (--run.unfinished > 0) return;
  home.completion_times.push_back(static_cast<float>((shard.now - run.start).seconds()));
  if (hooks_.on_edge) home.records.push_back({run.label.job, run.edge, run.start, shard.now, {}});
  if (run.home == shard.id) {
    end_edge(run.home, run.request);
  } else {
    home.ended_elsewhere.emplace_back(run.home, run.request);
  }
  home.runs.release(id);
}

void Transfers::end_edge(PartitionId id, RequestId request) {
  Home& home = homes_[id];
  if (--home.requests[request].edges_left > 0) return;
  home.returned.push_back(home.requests[request].ticket);
  home.requests.release(request);
}

PartitionSet Transfers::exchange(PartitionSet ran, Time now) {
  PartitionSet woken;
  ran.for_each([&](PartitionId id) {
    Home& home = homes_[id];
    for (const Handover& handover : home.handovers) hand_over(id, handover, now, woken);
    for (const auto& [owner, request] : home.ended_elsewhere) {
      end_edge(owner, request);
      woken.add(owner);
    }
    for (EdgeRecord& record : home.records) {
      const std::vector<LinkId> links = nics_.edges().listed_links(record.edge);
      record.links = links;
      hooks_.on_edge(record);
    }
    home.handovers.clear();
    home.ended_elsewhere.clear();
    home.records.clear();
  });
  return woken;
}

std::vector<float> Transfers::completion_times() const {
  std::vector<float> times;
  for (const Home& home : homes_)
    times.insert(times.end(), home.completion_times.begin(), home.completion_times.end());
  return times;
}

}  // namespace closim
