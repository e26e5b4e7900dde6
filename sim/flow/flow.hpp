// A flow as the exact solver has it, and the queue that orders such flows by when they end.
#pragma once

#include "sim/flow/request.hpp"

namespace closim::flow {

using FlowId = Id<struct FlowTag>;

struct Flow;
using FlowsByEnd = std::multimap<double, Flow*>;  // of one virtual clock

struct Flow : Variable, Progress {
  Request* request = nullptr;  // null once it has ended
  FlowId id;
  LinkId limiter;           // its bottleneck when its pace was set; invalid until it has one
  std::uint32_t place = 0;  // in the finish queue
  Time finish;
  FlowsByEnd::iterator on_clock;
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
