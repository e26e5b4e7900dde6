#include "base/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <atomic>
#include <thread>

#ifdef CLOSIM_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace closim::inline base {

namespace {

// The sanitizer cannot see into TBB, so these tell it what a task is ordered after and before.
#ifdef CLOSIM_THREAD_SANITIZER
void happens_before(char& mark) { __tsan_release(&mark); }
void happens_after(char& mark) { __tsan_acquire(&mark); }
#else
void happens_before(char& /*mark*/) {}
void happens_after(char& /*mark*/) {}
#endif

}  // namespace

// While it waits, the caller takes up only this loop's bodies. Another task could be a whole pass.
void parallel_for(std::uint32_t count, const std::function<void(std::uint32_t)>& body) {
  if (count == 1) return body(0);
  char start = 0;
  char end = 0;
  happens_before(start);
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(0U, count, [&](std::uint32_t index) {
      happens_after(start);
      body(index);
      happens_before(end);
    });
  });
  happens_after(end);
}

// Bodies start in order, since their lengths differ too much for TBB's own division.
void parallel_for_with_progress(std::uint32_t count, const std::function<void(double)>& on_progress,
                                const std::function<void(std::uint32_t)>& body) {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::uint32_t> next = 0;
  std::atomic<std::uint32_t> done = 0;
  on_progress(0);
  parallel_for(std::min(count, thread_count()), [&](std::uint32_t /*worker*/) {
    try {
      for (std::uint32_t index = next.fetch_add(1); index < count; index = next.fetch_add(1)) {
        body(index);
        ++done;
        if (std::this_thread::get_id() == caller) on_progress(1.0 * done / count);
      }
    } catch (...) {
      next = count;
      throw;
    }
  });
}

struct BackgroundTasks::Group {
  tbb::task_group tasks;
  char start = 0;
  char end = 0;
};

BackgroundTasks::BackgroundTasks() : group_(std::make_unique<Group>()) {}

BackgroundTasks::~BackgroundTasks() { wait(); }

void BackgroundTasks::add(std::function<void()> task) {
  happens_before(group_->start);
  group_->tasks.run([&group = *group_, task = std::move(task)] {
    happens_after(group.start);
    task();
    happens_before(group.end);
  });
}

void BackgroundTasks::wait() {
  group_->tasks.wait();
  happens_after(group_->end);
}

void with_threads(std::uint32_t threads, const std::function<void()>& work) {
  const int cores = tbb::info::default_concurrency();
  const int wanted = threads == 0 ? cores : static_cast<int>(threads);
  // Without this, TBB would quietly stop at the number of cores.
  const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism,
                                         static_cast<std::size_t>(std::max(wanted, cores)));
  tbb::task_arena(wanted).execute(work);
}

std::uint32_t thread_count() { return static_cast<std::uint32_t>(tbb::this_task_arena::max_concurrency()); }

}  // namespace closim::inline base
