// A first-in, first-out queue whose items lie side by side. Unlike std::deque, an empty one holds no memory.
#pragma once

#include "base/standard.hpp"

namespace closim::inline base {

template <class T>
class Fifo {
 public:
  void push(const T& item) { items_.push_back(item); }
  void pop() {
    if (2 * ++first_ < items_.size()) return;
    items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(std::exchange(first_, 0)));
  }

  [[nodiscard]] bool empty() const { return items_.empty(); }
  [[nodiscard]] std::size_t size() const { return items_.size() - first_; }
  // Index 0 is the oldest.
  T& operator[](std::size_t index) { return items_[first_ + index]; }
  const T& operator[](std::size_t index) const { return items_[first_ + index]; }
  [[nodiscard]] const T* begin() const { return items_.data() + first_; }
  [[nodiscard]] const T* end() const { return items_.data() + items_.size(); }

 private:
  std::vector<T> items_;
  std::size_t first_ = 0;
};

}  // namespace closim::inline base
