// A transfer in flight, and the queue that orders such flows by when they end.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "base/units.hpp"
#include "sim/flow/flow_mapper.hpp"
#include "sim/flow/link_bookings.hpp"
#include "workloads/program/message_costs.hpp"

namespace closim::flow {

using FlowId = Id<struct FlowTag>;

struct Flow;
using FlowsByEnd = std::multimap<double, Flow*>;  // of one virtual clock

// Rounded up, so that no flow beats the wire.
Time time_to_send(double bytes, double rate);

struct Flow : Variable {
  // As of `updated`, which is when the rate last changed.
  double remaining = 0;
  double pace = 0;
  Time updated;
  LinkId held_by;

  std::uint32_t place = 0;  // in the finish queue
  FlowsByEnd::iterator on_clock;
  Time started;
  Time finish;
  double uncounted = 0;  // bytes that the links' counters have yet to get
  double line_rate = 0;  // the most that its hosts' links would allow it alone
  Latency latency;
  std::vector<LeafCrossing> crossings;  // see FlowMapper
  FlowId id;
  RequestId request;
  std::uint32_t index = 0;  // among its request's
  std::uint32_t edges = 0;
  bool live = false;
  bool canceled = false;
  bool detoured = false;  // see FlowMapper
  // The link that has cost it the most, and how many seconds.
  LinkId blamed;
  float lost_s = 0;

  // Starts it on a new route, with no rate yet.
  void begin(const FlowMapper::Demand& demand, Time now);
  // Accounts for the bytes sent since `updated`.
  void advance(Time now);
  // Does that, and takes up the solver's rate.
  void retime(Time now);
};

// A flow that slows down keeps its old place until it comes to the front, since it often speeds up again
// first.
class FinishQueue {
 public:
  void add(Flow& flow);
  void update(Flow& flow) {
    if (flow.finish < heap_[flow.place].due) rise(flow.place, {flow.finish, &flow});
  }
  void remove(Flow& flow);
  Time next();
  // The flow that next() gave the time of.
  Flow& pop();

 private:
  struct Entry {
    Time due;
    Flow* flow;
  };

  void put(std::uint32_t place, Entry entry);
  void rise(std::uint32_t place, Entry entry);
  void sink(Entry entry);

  std::vector<Entry> heap_;
};

}  // namespace closim::flow
