// The engine passes of one result. While the caller's thread makes the main pass, idle threads start on those
// that it will probably need. Each pass is deterministic, so it does not matter which thread makes it.
#pragma once

#include <thread>

#include "base/parallel.hpp"
#include "sim/analysis/observer.hpp"

namespace closim::inline analysis {

// Makes passes one after another, and notes how long they take.
class PassRunner {
 public:
  explicit PassRunner(const Observer& observer) : observer_(observer) {}

  // `name` is for `run.passes`, and `stage` for the progress line. Passes in a row with one name count as
  // one.
  RunRecord run(std::string_view name, std::string_view stage, const Cluster& cluster,
                std::span<const PlacedJob> jobs, EngineFactory engine, RunOptions options = {});

 private:
  friend class Passes;

  const Observer& observer_;
  std::thread::id observed_thread_ = std::this_thread::get_id();
  std::atomic<bool> dropped_ = false;
  std::vector<PassTime> times_;
};

using PlannedId = Id<struct PlannedTag>;

// Declare it after all that its planned work uses, so that it stops that work first.
class Passes : public PassRunner {
 public:
  using PassRunner::PassRunner;
  Passes(const Passes&) = delete;
  Passes& operator=(const Passes&) = delete;
  ~Passes();

  PlannedId plan(std::function<void(PassRunner&)> work);
  // Call once. Does the work, or waits for the thread that does, and throws what it threw. Work that is not
  // needed is dropped.
  void finish(PlannedId id, bool is_needed = true);
  // The work is not needed, so it stops soon, or never starts. `id` may be invalid.
  void drop(PlannedId id);

  // Of the passes that were needed.
  [[nodiscard]] const std::vector<PassTime>& times() const { return times_; }

 private:
  struct Planned {
    Planned(const Observer& observer, std::function<void(PassRunner&)> to_do)
        : runner(observer), work(std::move(to_do)) {}
    void run_once();

    PassRunner runner;
    std::function<void(PassRunner&)> work;
    std::atomic<bool> taken = false;
    std::atomic<bool> done = false;
    std::exception_ptr error;
  };

  std::deque<Planned> planned_;
  BackgroundTasks background_;
};

}  // namespace closim::inline analysis
