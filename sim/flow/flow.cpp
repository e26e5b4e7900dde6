#include "sim/flow/flow.hpp"

namespace closim::flow {
namespace {

constexpr std::uint32_t fan_out = 4;

}  // namespace

inline void FinishQueue::put(std::uint32_t place, Entry entry) {
  heap_[place] = entry;
  entry.flow->place = place;
}

void FinishQueue::add(Flow& flow) {
  heap_.emplace_back();
  rise(size32(heap_) - 1, {flow.finish, &flow});
}

void FinishQueue::remove(Flow& flow) {
  rise(flow.place, {Time{-1}, &flow});
  pop();
}

Time FinishQueue::next() {
  if (heap_.empty()) return Time::never();
  while (heap_[0].due != heap_[0].flow->finish) sink({heap_[0].flow->finish, heap_[0].flow});
  return heap_[0].due;
}

Flow& FinishQueue::pop() {
  Flow& flow = *heap_[0].flow;
  const Entry last = heap_.back();
  heap_.pop_back();
  if (!heap_.empty()) sink(last);
  return flow;
}

void FinishQueue::rise(std::uint32_t place, Entry entry) {
  while (place > 0 && entry.due < heap_[(place - 1) / fan_out].due) {
    const std::uint32_t parent = (place - 1) / fan_out;
    put(place, heap_[parent]);
    place = parent;
  }
  put(place, entry);
}

// Puts `entry` in place of the front.
void FinishQueue::sink(Entry entry) {
  std::uint32_t place = 0;
  for (std::uint32_t first = 1; first < heap_.size(); first = place * fan_out + 1) {
    std::uint32_t least = first;
    for (std::uint32_t child = first + 1; child < std::min(first + fan_out, size32(heap_)); ++child) {
      if (heap_[child].due < heap_[least].due) least = child;
    }
    if (heap_[least].due >= entry.due) break;
    put(place, heap_[least]);
    place = least;
  }
  put(place, entry);
}

}  // namespace closim::flow
