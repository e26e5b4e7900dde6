#include "sim/packet/transfers.hpp"

namespace closim::packet {
namespace {

// NVLink serves messages in turn, so an edge may queue only as many as NCCL's buffer has slots.
constexpr std::uint64_t nvlink_slots = 8;
constexpr double usual_slack = 0.5;

}  // namespace

Transfers::Transfers(const EngineSetup& setup, const Partitions& partitions,
                     IdVector<PartitionId, Shard>& shards, Connections& connections, Nics& nics,
                     FastForward* fast_forward)
    : fabric_(setup.network.router->fabric()),
      transport_(setup.network.transport),
      health_(setup.network.health),
      partitions_(partitions),
      shards_(shards),
      connections_(connections),
      nics_(nics),
      fast_forward_(fast_forward),
      tolerance_(setup.skipping_tolerance()),
      loads_(setup.loads),
      hooks_(setup.hooks),
      states_(partitions.count()),
      nvlink_busy_until_(fabric_.host_links().size()) {}

EdgeRunId Transfers::add_run(EdgeRun run, const Edge& edge) {
  Pool<EdgeRunId, EdgeRun>& runs = state_of(edge.source).runs;
  const EdgeRunId id = runs.acquire();
  run.edge = edge;
  runs[id] = run;
  return id;
}

void Transfers::start(PartitionId id, WorkRequestId wr_id, Label label, const Phase& phase) {
  PartitionState& state = states_[id];
  if (phase.transfers.empty()) return state.returned.push_back(wr_id);
  const RequestId request = state.requests.acquire();
  const EdgeRun run{.label = label,
                    .library = phase.library,
                    .partition = id,
                    .request = request,
                    .start = shards_[id].now};
  state.requests[request] = {wr_id};
  for (const Transfer& transfer : phase.transfers) {
    const std::span<const Edge> edges = phase.edges_of(transfer);
    state.requests[request].edges_left += edges.size();
    if (transfer.shape == Shape::message && partitions_.of(edges[0].source) == id) {
      post_slices(shards_[id], add_run(run, edges[0]));
    } else {
      state.deferred_transfers.push_back({{edges.begin(), edges.end()}, transfer, run});
    }
  }
}

// In slices. Each of a ring's edges has a head start that hides a late delivery, and half of an NVLink edge's
// is to spare. A tree pays for one at each step.
double Transfers::slack_of(const Transfer& transfer, std::span<const Edge> edges) const {
  if (transfer.shape != Shape::ring)
    return std::min(usual_slack, tolerance_ * transfer.slices / transfer.steps);
  if (transfer.slices == 1) return tolerance_;
  const auto crossing = std::ranges::count_if(
      edges, [this](const Edge& edge) { return connections_.edges().crosses_fabric(edge); });
  return usual_slack * std::max(1.0, static_cast<double>(edges.size()) / static_cast<double>(2 * crossing));
}

void Transfers::start_deferred(DeferredTransfer& deferred, Time now, PartitionSet& woken) {
  const Transfer& transfer = deferred.transfer;
  const std::uint64_t head_start = transfer.shape == Shape::ring ? transfer.slices : 0;
  EdgeRun& common = deferred.run;
  common.handover = now - common.start;
  common.start = now;
  if (transfer.shape != Shape::message) {
    common.slices = transfer.messages() * common.library.repeats;
    common.ready = common.slices;
    common.slack = slack_of(transfer, deferred.edges);
  }
  common.feeding_slices = common.slices - head_start;
  if (transfer.paced)
    common.slice_time = Time::from_seconds(transfer.sending_alone / static_cast<double>(common.slices));
  common.paces_nic = transfer.fill > 0;
  const auto has_own_pairs = [this](const Edge& edge) {
    return connections_.queue_pairs(edge) % edge.channels == 0;
  };
  if (transfer.shape != Shape::message && std::ranges::any_of(deferred.edges, has_own_pairs))
    common.channels = deferred.edges[0].channels;
  std::vector<std::shared_ptr<std::uint32_t>> runs_left(deferred.edges.size());
  if (common.channels > 1)
    std::ranges::generate(runs_left, [&] { return std::make_shared<std::uint32_t>(common.channels); });
  for (; common.channel < common.channels; ++common.channel) start_channel(deferred, runs_left, woken);
}

void Transfers::start_channel(const DeferredTransfer& deferred,
                              std::span<const std::shared_ptr<std::uint32_t>> runs_left,
                              PartitionSet& woken) {
  const EdgeRun& common = deferred.run;
  const std::uint64_t head_start = common.slices - common.feeding_slices;
  std::vector<EdgeRunId> ids;
  std::multimap<std::pair<GpuId, std::uint8_t>, EdgeRunId> leaving;
  for (const Edge& edge : deferred.edges) {
    ids.push_back(add_run(common, edge));
    state_of(edge.source).runs[ids.back()].runs_left = runs_left[ids.size() - 1];
    leaving.emplace(std::pair(edge.source, edge.leaves), ids.back());
    state_of(edge.source).starting.push_back(ids.back());
    woken.add(partitions_.of(edge.source));
  }
  if (deferred.transfer.shape == Shape::message || common.feeding_slices == 0) return;
  std::map<std::pair<GpuId, std::uint8_t>, ReducePointId> reduce_points;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Edge& edge = deferred.edges[i];
    const auto [first, last] = leaving.equal_range({edge.destination, edge.enters});
    if (first == last) continue;
    PartitionState& there = state_of(edge.destination);
    ReducePointId& id = reduce_points[first->first];
    if (!id.valid()) {
      id = there.reduce_points.acquire();
      there.reduce_points[id] = {.head_start = head_start, .slices_to_come = common.feeding_slices};
      for (auto output = first; output != last; ++output) {
        there.reduce_points[id].outputs.push_back(output->second);
        there.runs[output->second].ready = head_start;
      }
    }
    EdgeRun& run = state_of(edge.source).runs[ids[i]];
    for (std::uint32_t pair = 0; pair < queue_pairs(run); ++pair) {
      const InputId input = there.inputs.acquire();
      run.inputs.push_back(input);
      there.inputs[input] = {.reduce_point = id};
      there.reduce_points[id].inputs.push_back(input);
    }
  }
}

void Transfers::resume(Shard& shard) {
  for (const EdgeRunId id : states_[shard.id].starting) post_slices(shard, id);
  states_[shard.id].starting.clear();
}

void Transfers::feed(Shard& shard, InputId id) {
  PartitionState& state = states_[shard.id];
  ++state.inputs[id].slices;
  const ReducePointId reduce_point_id = state.inputs[id].reduce_point;
  const ReducePoint& reduce_point = state.reduce_points[reduce_point_id];
  std::uint64_t slices = reduce_point.slices_to_come;
  for (const InputId input : reduce_point.inputs) slices = std::min(slices, state.inputs[input].slices);
  for (const EdgeRunId output : reduce_point.outputs) {
    state.runs[output].ready = reduce_point.head_start + slices;
    post_slices(shard, output);
  }
  if (slices < reduce_point.slices_to_come) return;
  for (const InputId input : reduce_point.inputs) state.inputs.release(input);
  state.reduce_points.release(reduce_point_id);
}

void Transfers::post_slices(Shard& shard, EdgeRunId id) {
  EdgeRun& run = states_[shard.id].runs[id];
  const bool crosses = connections_.edges().crosses_fabric(run.edge);
  for (; run.posted < run.ready && (crosses || run.posted < run.finished_messages + nvlink_slots);
       ++run.posted) {
    const Bytes bytes =
        run.bytes().part(static_cast<std::int64_t>(run.posted), static_cast<std::int64_t>(run.slices));
    const bool feeds = run.posted < run.feeding_slices && !run.inputs.empty();
    if (crosses) {
      send_over_fabric(shard, id, bytes, feeds);
    } else {
      send_over_nvlink(shard, id, bytes, feeds);
    }
  }
}

// Plain traffic finishes as in other simulators, when the sender has its acknowledgment. Ranks that work
// together go on when the data has come.
void Transfers::send_over_fabric(Shard& shard, EdgeRunId id, Bytes bytes, bool feeds) {
  const EdgeRun& run = states_[shard.id].runs[id];
  const bool by_acknowledgment = run.label.purpose == Purpose::traffic;
  const std::uint32_t count = queue_pairs(run);
  const double paced = run.paces_nic ? run.slice_time.seconds() / std::max(bytes.real(), 1.0) : 0;
  Posting posting{by_acknowledgment ? id : EdgeRunId{}, static_cast<float>(run.library.nic_load),
                  static_cast<std::uint8_t>(loads_ != nullptr ? loads_->classes.of(run.label) : 0)};
  const double window = run.library.window_of(run.edge) / run.channels / count / transport_.payload.real();
  posting.window = static_cast<std::uint32_t>(std::min<double>(std::ceil(window), posting.window));
  // The wait for the end of a window counts toward it.
  Time cost = std::max(run.library.network_hop, transport_.message_cost);
  if (shard.now == run.start) cost -= std::min(cost, run.handover);
  for (std::uint32_t index = 0; index < count; ++index) {
    QueuePair& pair = connections_.find(shard.id, run.edge, run.channel * count + index, run.label.job);
    posting.seconds_per_byte = static_cast<float>(
        std::max(run.library.seconds_per_byte(run.edge, pair.round_trip) * run.channels, paced) * count);
    const Bytes part = bytes.part(index, count);
    count_nvlink(run, pair.routes[0].relay, part);
    nics_.post(shard, pair, part, cost, posting,
               {feeds ? run.inputs[index] : InputId{}, by_acknowledgment ? EdgeRunId{} : id});
    if (run.posted > 0 || fast_forward_ == nullptr) continue;
    const double packets = packets_of(run, index);
    fast_forward_->note_start(
        shard.id, {&pair, posting, packets, cost, run.slack * packets / static_cast<double>(run.slices)});
  }
}

// The first slices may be a byte longer than the others.
double Transfers::packets_of(const EdgeRun& run, std::uint32_t queue_pair) const {
  const Bytes bytes = run.bytes();
  const auto slices = static_cast<std::int64_t>(run.slices);
  const auto in_slice = [&](std::int64_t slice) {
    return transport_.packets(bytes.part(slice, slices).part(queue_pair, queue_pairs(run)));
  };
  const std::int64_t longer = bytes.value % slices;
  return static_cast<double>(longer * in_slice(0) + (slices - longer) * in_slice(slices - 1));
}

void Transfers::count_nvlink(const EdgeRun& run, GpuId to, Bytes bytes) {
  if (loads_ == nullptr) return;
  fabric_.for_each_nvlink(run.edge.source, to, run.edge.mesh_peers, [&](LinkId link, double share) {
    loads_->wire_bytes[loads_->index(link, loads_->classes.of(run.label))] += share * bytes.real();
  });
}

// NVLink carries whole messages, first come first served. A domain lies within one partition.
void Transfers::send_over_nvlink(Shard& shard, EdgeRunId id, Bytes bytes, bool feeds) {
  EdgeRun& run = states_[shard.id].runs[id];
  run.paced_until = std::max(run.paced_until, shard.now) + run.slice_time;
  Time done = shard.now;
  const auto send_over = [&](LinkId link, double share) {
    if (!health_.up(link))
      throw StuckError(
          fmt::format("the NVLink cable of {} is down, and only the flow engine can wait for its repair",
                      fabric_.name(fabric_.cables()[cable_of(link)].end[0])));
    Time& busy_until = nvlink_busy_until_[link];
    busy_until = std::max(busy_until, shard.now) +
                 Time::from_seconds(
                     share * bytes.real() * 8 * run.library.nvlink_load /
                     (health_.bits_per_second(fabric_, link) * transport_.nvlink_efficiency(fabric_, link)));
    done = std::max(done, std::max(busy_until, run.paced_until) +
                              run.library.nvlink_hop.value_or(transport_.scale_up.latency));
  };
  fabric_.for_each_nvlink(run.edge.source, run.edge.destination, run.edge.mesh_peers, send_over);
  count_nvlink(run, run.edge.destination, bytes);
  shard.set_timer(done, LinkId{0}, EventKind::nvlink_done, nullptr, 2 * id.value + (feeds ? 1 : 0));
}

void Transfers::finish_nvlink(Shard& shard, std::uint32_t tag) {
  const EdgeRunId id{tag / 2};
  if (tag % 2 == 1) nics_.completions(shard.id).fed.push_back(states_[shard.id].runs[id].inputs.front());
  nics_.completions(shard.id).finished.push_back(id);
}

bool Transfers::follow_up(Shard& shard, Executor& executor) {
  PartitionState& state = states_[shard.id];
  Nics::Completions& completions = nics_.completions(shard.id);
  for (const InputId id : completions.fed) feed(shard, id);
  for (const EdgeRunId id : completions.finished) finish_message(shard, id);
  completions.fed.clear();
  completions.finished.clear();
  if (state.returned.empty()) return false;
  for (const WorkRequestId wr_id : state.returned) executor.complete(shard.id, wr_id, shard.now);
  state.returned.clear();
  return true;
}

void Transfers::finish_message(Shard& shard, EdgeRunId id) {
  PartitionState& state = states_[shard.id];
  EdgeRun& run = state.runs[id];
  ++run.finished_messages;
  if (run.finished_messages < run.slices * queue_pairs(run)) return post_slices(shard, id);
  if (run.runs_left) --*run.runs_left;
  if (run.runs_left && *run.runs_left > 0) return state.runs.release(id);
  state.completion_times.push_back(static_cast<float>((shard.now - run.start).seconds()));
  if (hooks_.on_edge) state.records.push_back({run.label.job, run.edge, run.start, shard.now, {}});
  if (run.partition == shard.id) {
    end_edge(run.partition, run.request);
  } else {
    state.ended_elsewhere.emplace_back(run.partition, run.request);
  }
  state.runs.release(id);
}

void Transfers::end_edge(PartitionId id, RequestId request) {
  PartitionState& state = states_[id];
  std::size_t& edges_left = state.requests[request].edges_left;
  CLOSIM_ASSERT(edges_left > 0);
  --edges_left;
  if (edges_left > 0) return;
  state.returned.push_back(state.requests[request].wr_id);
  state.requests.release(request);
}

PartitionSet Transfers::exchange(PartitionSet ran, Time now) {
  PartitionSet woken;
  ran.for_each([&](PartitionId id) {
    PartitionState& state = states_[id];
    for (DeferredTransfer& deferred : state.deferred_transfers) start_deferred(deferred, now, woken);
    for (const auto& [owner, request] : state.ended_elsewhere) {
      end_edge(owner, request);
      woken.add(owner);
    }
    for (const EdgeRecord& record : state.records) hooks_.report_shares(record, connections_.edges());
    state.deferred_transfers.clear();
    state.ended_elsewhere.clear();
    state.records.clear();
  });
  return woken;
}

std::vector<float> Transfers::completion_times() const {
  std::vector<float> times;
  for (const PartitionState& state : states_)
    times.insert(times.end(), state.completion_times.begin(), state.completion_times.end());
  return times;
}

}  // namespace closim::packet
