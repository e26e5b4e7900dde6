// Parallel loops, with TBB's headers kept out of ours.
#pragma once

#include "base/standard.hpp"

namespace closim::inline base {

// Calls body(i) for each i below `count`, in any order and on any thread.
void parallel_for(std::uint32_t count, const std::function<void(std::uint32_t)>& body);

// The same, for long bodies. The caller's thread reports the share that is done.
void parallel_for_with_progress(std::uint32_t count, const std::function<void(double done)>& on_progress,
                                const std::function<void(std::uint32_t)>& body);

// Tasks that idle threads take up, the oldest first. They must not throw.
class BackgroundTasks {
 public:
  BackgroundTasks();
  BackgroundTasks(const BackgroundTasks&) = delete;
  BackgroundTasks& operator=(const BackgroundTasks&) = delete;
  ~BackgroundTasks();

  void add(std::function<void()> task);
  // Helps with them until all are done.
  void wait();

 private:
  struct Group;
  std::unique_ptr<Group> group_;
};

constexpr std::uint32_t most_threads = 4096;

// Runs `work` with this many threads for its parallel loops; 0 means one for each core.
void with_threads(std::uint32_t threads, const std::function<void()>& work);

std::uint32_t thread_count();

}  // namespace closim::inline base
