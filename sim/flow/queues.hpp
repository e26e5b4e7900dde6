// A lossless fabric as a fluid with queues, for the flows that can fill them. It follows the packet engine's
// rules, and has no figure of its own:
//
// 1. An output port serves what waits for it in proportion, as a queue that is first in, first out does.
// 2. A link sends only while the bytes that it has left in the next switch are under that switch's limit.
// 3. A NIC serves its flows in turn.
// 4. A flow has at most its window in the queues.
//
// So each stopped input gets an equal share of a full port, and all that is on a stopped link waits.
//
// Links hold only sums. At each look a flow takes one step along its path, with the others as they were. The
// step is the time until its next look, but no longer than its queues take to turn over. A short flow so sees
// queues fill, and a long one reaches their steady state in a few looks, however long it lasts.
#pragma once

#include "sim/flow/link_sums.hpp"
#include "sim/flow/tree_tally.hpp"

namespace closim::flow {

struct QueueHooks {
  std::function<bool(Call&)> may_queue;
  std::function<double(const Call&)> most_share;
  std::function<void(LinkId, bool has_queue)> on_queue;
  TreeTally* trees = nullptr;
};

class Queues {
 public:
  Queues(const FlowNetwork& network, FlowListener& listener, IdVector<LinkId, LinkSums>& sums, double share,
         const QueueHooks& hooks)
      : network_(network), listener_(listener), sums_(sums), hooks_(hooks), looks_(share) {}

  // As in Sharing. settle() returns the number of flows that looked.
  void run(Time now);
  void add(Request& request, const Progress& progress);
  void take_out(Request& request, Time now, std::vector<Progress>& flows);
  std::size_t settle(Time now);
  [[nodiscard]] Time next() const { return looks_.next(); }
  // Returns whether it has had a queue.
  bool on_new_capacity(LinkId link);
  void report(EngineTotals& totals);

  // Slows a flow that is not in the queues by its waits in them. Returns its longest wait in seconds, or 0 if
  // its pace stays.
  double delay(const Request& request, Progress& flow, std::span<const Use> uses);
  [[nodiscard]] bool any() const { return !ports_.empty(); }

 private:
  using PortId = Id<struct PortTag>;
  // The sending end of a link or a pool. Rates are in bytes a second.
  struct Port {
    LinkId link;
    NodeId next_switch = {};  // invalid at a receiver
    float capacity = 0;
    float cables = 0;
    float input_cables = 1;  // of the widest link before it
    float switch_share = 0;  // of its bytes, that go to that one switch
    float limit = 0;         // of the bytes that it may leave there; 0 if the shared buffer decides
    // Over its flows. At a NIC, `arriving` counts those that get all they want, and `queued` weighs the
    // others.
    double weight = 0;
    double arriving = 0;
    double queued = 0;
    double gone = 0;  // of `queued`
    double sent = 0;
    double held = 0;      // in the next switch
    double draining = 0;  // out of that
    std::uint32_t flows = 0;
    float delay_s = 0;
    bool stopped = false;
    LinkId root = {};  // of the congestion that stops it
    double stopped_s = 0;
    Time stopped_since = {};  // if stopped_s is above 0
  };
  // A flow at a port, in its own bytes: the port's sums have `weight` times these. A *stage* is the hops that
  // lie side by side.
  struct Hop {
    PortId port;
    float weight;
    bool begins_stage;
    float arriving = 0;
    float queued = 0;
    float gone = 0;
    float sent = 0;
    float held = 0;
    float draining = 0;
  };
  struct QueuedFlow : Progress {
    std::uint32_t first_hop;
    std::uint32_t last_hop;
    float window;
    double most_rate = 0;      // that its sender and its window allow
    bool drains = false;       // its last byte has left its first stage
    std::uint32_t swings = 0;  // looks in a row that changed its pace much
  };
  struct Queued {
    Request* request = nullptr;
    std::vector<QueuedFlow> flows;
    std::vector<Hop> hops;
    Time looked;
    double share = 0;   // of its time, between looks
    double step_s = 0;  // 0 before its first look
    double haste = 1;   // that step over the usual one

    std::span<Hop> path(const QueuedFlow& flow) {
      return {&hops[flow.first_hop], flow.last_hop - flow.first_hop};
    }
  };

  // In queue_ports.cpp.
  PortId port_of(LinkId link);
  [[nodiscard]] double limit_of(const Port& port) const;
  [[nodiscard]] double room_of(const Port& port) const;
  void set_flow(Hop& hop, double arriving, double queued, double sent);
  void set_held(Hop& hop, double held, double draining);
  void set_gone(Hop& hop, double gone);
  void set_delay(Port& port, double delay_s);
  void blame(Port& port, LinkId root);
  [[nodiscard]] double longest_wait(std::span<const Use> uses, bool back) const;
  [[nodiscard]] double window_of(const Call& call, std::uint32_t route) const;
  // In queues.cpp.
  static std::span<Hop> first_stage(std::span<Hop> path);
  static double mean(std::span<const Hop> stage, float Hop::*figure);
  static double bytes_past(std::span<const Hop> path);
  void send(Hop& hop, double wanted, double step_s);
  void forward(Hop& hop, double arriving, double most_queued, double path_step_s, double step_s);
  [[nodiscard]] double step_after(const Port& port, double step_s) const;
  double usable(Port& port, double step_s);
  void drain(QueuedFlow& flow, Queued& queued);
  void step(QueuedFlow& flow, std::span<Hop> path, double step_s);
  void limit_by_window(QueuedFlow& flow, const Call& call);
  void look(Queued& queued, double step_s);
  void tally(const Request& request, const QueuedFlow& flow, std::span<const Hop> path, Time from, Time to);
  void tally_until(Queued& queued, Time now);
  void leave(std::span<Hop> path);
  Time wait_of_acknowledgment(const Edge& edge);
  void end_flows(Queued& queued, Time now, double ahead_s);
  double next_step(const Queued& queued, Time now) const;

  const FlowNetwork& network_;
  FlowListener& listener_;
  IdVector<LinkId, LinkSums>& sums_;
  const QueueHooks& hooks_;
  IdVector<LinkId, PortId> port_ids_;
  IdVector<PortId, Port> ports_;
  IdVector<NodeId, double> free_bytes_;  // of each switch's shared buffer
  IdVector<RequestId, Queued> queued_;
  LookQueue looks_;
  std::vector<RequestId> looking_;
  std::vector<LinkId> path_back_;
  std::vector<Use> waits_;
  bool unsettled_ = false;
};

}  // namespace closim::flow
