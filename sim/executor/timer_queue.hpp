// Things that fall due at set times, earliest first. Ties go to the lower id.
#pragma once

#include <queue>

#include "base/units.hpp"

namespace closim::inline executor {

template <class IdType>
class TimerQueue {
 public:
  void add(Time due, IdType id) { queue_.emplace(due.value, id.value); }
  [[nodiscard]] Time next() const { return queue_.empty() ? Time::never() : Time{queue_.top().first}; }
  IdType pop() {
    const IdType id{queue_.top().second};
    queue_.pop();
    return id;
  }

 private:
  using Entry = std::pair<std::int64_t, std::uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace closim::inline executor
