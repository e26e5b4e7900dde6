#include "sim/packet/freezer.hpp"

#include "sim/packet/queue_statistics.hpp"

namespace closim::packet {

// A message that has arrived must not wait out the freeze for its acknowledgment.
void Freezer::freeze(const PairFlow& flow, Time now) {
  flow.pair->frozen_at = std::min(flow.pair->frozen_at, now);
  report_up_to(*flow.pair, flow.pair->receive_queue.expected() + flow.pair->send_queue.skipped());
}

// The last packet that is posted stays to be sent, since it asks for the acknowledgment of those in flight.
std::uint32_t Freezer::move(const PairFlow& flow, Time now) {
  QueuePair& pair = *flow.pair;
  CLOSIM_ASSERT(pair.frozen());
  const auto position = static_cast<std::uint32_t>(flow.position);
  const std::uint32_t reached = pair.receive_queue.accepted() + pair.send_queue.skipped();
  if (position <= reached) return 0;
  const std::uint32_t packets = std::min(position - reached, std::max(pair.send_queue.unsent(), 1U) - 1);
  pair.send_queue.skip(packets);
  pair.receive_queue.skip(packets);
  pair.last_active = now;
  report_up_to(pair, position);
  return packets;
}

void Freezer::report_up_to(QueuePair& pair, std::uint32_t position) {
  const PartitionId source = partitions_.of(pair.edge.source);
  const PartitionId destination = partitions_.of(pair.edge.destination);
  std::vector<EdgeRunId>& finished = nics_.completions(source).finished;
  std::vector<InputId>& fed = nics_.completions(destination).fed;
  pair.send_queue.finish(finished, position);
  pair.receive_queue.deliver(
      [&](Arrival arrival) {
        if (arrival.feeds.valid()) fed.push_back(arrival.feeds);
        if (arrival.finishes.valid()) finished.push_back(arrival.finishes);
      },
      position);
  if (!finished.empty()) woken_.add(source);
  if (!fed.empty()) woken_.add(destination);
}

void Freezer::post(Time at, LinkId link, EventKind kind, const Packet& packet) {
  const Place place = kind == EventKind::arrival ? ports_[link].far_end : ports_.near_end(link);
  shards_[place.partition()].send_between_windows(at, link, place, kind, packet);
  woken_.add(place.partition());
}

// What is later than `settled_at` was not there at the freeze, so it need not wait out the whole of it.
void Freezer::thaw(const Freeze& freeze, std::span<const LinkId> links, std::span<PairFlow* const> flows,
                   Time now, PacketReport& report) {
  const Time length = now - freeze.at;
  std::vector<std::int64_t> deepest(report.tiers.size());
  for (const LinkId link : links) {
    Port& port = ports_[link];
    port.frozen = false;
    port.busy_until = std::min(port.busy_until, freeze.settled_at) + length;
    deepest[port.tier] = std::max(deepest[port.tier], port.queued_bytes);
  }
  note_queue_depths(deepest, freeze.at, now, report);
  Time late = freeze.settled_at;
  for (const auto& [at, event] : freeze.put_aside) {
    if (at > freeze.settled_at) late += Time{1};
    post((at <= freeze.settled_at ? at : late) + length, event.link, event.kind, event.packet);
  }
  for (PairFlow* const flow : flows) {
    QueuePair& pair = *flow->pair;
    CLOSIM_ASSERT(pair.frozen());
    const Time stood = now - pair.frozen_at;
    pair.frozen_at = Time::never();
    pair.frozen_for += stood;
    for (PortTurn& turn : pair.turns) turn.not_before += stood;
    if (!pair.send_queue.idle()) post(now, pair.first_link(), EventKind::thaw, Packet{.queue_pair = &pair});
  }
}

}  // namespace closim::packet
