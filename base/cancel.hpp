// Lets one thread stop the work of others.
#pragma once

#include <atomic>
#include <exception>

#include "base/standard.hpp"

namespace closim::inline base {

struct WorkCanceled : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "the work was canceled"; }
};

// Copies share one flag. A default one has none, and is never raised.
class CancelFlag {
 public:
  static CancelFlag make() {
    CancelFlag flag;
    flag.raised_ = std::make_shared<std::atomic<bool>>(false);
    return flag;
  }

  void raise() const { *raised_ = true; }
  [[nodiscard]] bool exists() const { return raised_ != nullptr; }
  // Throws a WorkCanceled if it is raised.
  void check() const {
    if (raised_ && *raised_) throw WorkCanceled();
  }

 private:
  std::shared_ptr<std::atomic<bool>> raised_;
};

}  // namespace closim::inline base
