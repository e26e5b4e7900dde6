// Gathers a file's errors, so that the user sees them all at once.
#pragma once

#include "base/diagnostics.hpp"

namespace closim::inline base {

class Problems {
 public:
  // A second problem at one place in a file is left out. At 30 problems, this throws them all.
  void add(const Problem& problem);
  // Keeps the InputError that `read` throws, and returns whether it threw none.
  bool attempt(const std::function<void()>& read);
  [[nodiscard]] bool empty() const { return found_.empty(); }
  // Throws an InputError if there are any.
  void raise() const;

 private:
  std::vector<Problem> found_;
};

}  // namespace closim::inline base
