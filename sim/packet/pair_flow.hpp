// A queue pair as FastForward sees it: a flow of packets that has a start and an end.
#pragma once

#include "sim/packet/fair_rates.hpp"
#include "sim/packet/pair_links.hpp"

namespace closim::packet {

// An edge's share of a queue pair, when its first message is posted.
struct FlowStart {
  QueuePair* pair;
  Posting posting;
  double packets;
  Time cost;  // before its first packet leaves
  // The packets by which a delivery may be late without holding back the edges that wait for it. It is
  // infinite for a plain message.
  double slack;
};

// A job, and whether the flow is pipelined.
using FlowKind = std::pair<JobId, bool>;

struct PairFlow {
  // What its FlowGroup knows of it. It is in at most one at a time.
  struct Member {
    std::size_t index = 0;
    std::vector<LinkUse> uses = {};  // by the group's own numbers for its trunks
    double rate_limit = 0;           // of its window, its core and its library
    double line_rate = 0;
    double rate = 0;               // in the last sample or step
    double weight = 1;             // in the sharing of a bottleneck
    bool network_limited = false;  // all through the last sample
    bool open = false;             // it is among the group's open flows
    std::uint32_t accepted = 0;    // these two are from the start of the sample
    double backlog = 0;
    double in_flight = 0;  // at its end
  };

  void add(const FlowStart& start, Time now) {
    if (!open()) {
      started = now;
      flowing_from = now + start.cost + pair->round_trip / 2;
      first = end;
      slack = start.slack;
      if (!recurring) share = 0;
    }
    posting = start.posting;
    end += start.packets;
    slack = std::min(slack, start.slack);
  }
  [[nodiscard]] double delivered() const {
    return std::max<double>(position, pair->receive_queue.accepted() + pair->send_queue.skipped());
  }
  [[nodiscard]] double posted() const { return std::min<double>(pair->send_queue.posted(), end); }
  [[nodiscard]] double backlog() const { return std::max(posted() - delivered(), 0.0); }
  [[nodiscard]] bool open() const { return delivered() < end; }
  // It is part of a ring or a tree.
  [[nodiscard]] bool pipelined() const { return std::isfinite(slack); }
  [[nodiscard]] bool one_off() const { return !pipelined() && !recurring; }
  [[nodiscard]] FlowKind kind() const { return {pair->job, pipelined()}; }

  QueuePair* pair = nullptr;
  bool listed = false;     // in a group, or waiting for one
  bool recurring = false;  // flows of its kind have started many times before
  PairLinks::Trunks trunks;
  Posting posting;
  Time started;
  Time flowing_from;  // when its first packet can arrive
  double first = 0;   // these three are positions; see SendQueue
  double end = 0;
  double position = 0;  // that skips have brought it to
  double slack = 0;
  double share = 0;      // its mean rate in the samples in which it always had data; 0 before the first
  double uncounted = 0;  // skipped packets that the link loads have yet to get
  Member member;
};

}  // namespace closim::packet
