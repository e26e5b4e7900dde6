// A queue pair as FastForward sees it: a flow of packets that has a start and an end.
#pragma once

#include <cmath>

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
  void add(const FlowStart& start, Time now) {
    if (!open()) {
      started = now;
      flowing_from = now + start.cost + pair->round_trip / 2;
      first = end;
      slack = start.slack;
      if (!familiar) share = 0;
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
  [[nodiscard]] FlowKind kind() const { return {pair->job, pipelined()}; }

  QueuePair* pair = nullptr;
  bool listed = false;    // in a group, or waiting for one
  bool familiar = false;  // flows of its kind have started many times before
  PairLinks::Pools pools;
  Posting posting;
  Time started;
  Time flowing_from;  // when its first packet can arrive
  double first = 0;   // these three are positions; see SendQueue
  double end = 0;
  double position = 0;  // that skips have brought it to
  double slack = 0;
  double share = 0;      // its mean rate in the samples in which it always had data; 0 before the first
  double uncounted = 0;  // skipped packets that the link loads have yet to get
};

}  // namespace closim::packet
