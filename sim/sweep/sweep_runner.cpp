#include "sim/sweep/sweep_runner.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/parallel.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "sim/scenario/simulation.hpp"

namespace closim::inline sweep {
namespace {

// Points that differ only in what runs on the cluster become neighbors, so that a worker can keep its fabric
// and routes.
std::vector<std::uint32_t> order_for_reuse(const SweepPlan& plan, const std::vector<std::uint32_t>& points) {
  std::vector<std::pair<std::vector<std::string>, std::uint32_t>> keyed;
  for (const std::uint32_t point : points) {
    std::vector<std::string>& values = keyed.emplace_back(plan.values_at(point), point).first;
    for (std::size_t axis = 0; axis < values.size(); ++axis) {
      if (keeps_cluster(plan.axes[axis].key)) values[axis].clear();
    }
  }
  std::ranges::sort(keyed);
  std::vector<std::uint32_t> order;
  order.reserve(keyed.size());
  for (const auto& [values, point] : keyed) order.push_back(point);
  return order;
}

class Runner {
 public:
  Runner(const ScenarioSource& source, const SweepPlan& plan, const std::vector<std::uint32_t>& points,
         const StorePoint& store, const SweepLimits& limits,
         const std::function<void(std::uint32_t)>& on_done)
      : source_(source),
        plan_(plan),
        order_(order_for_reuse(plan, points)),
        store_(store),
        budget_(limits.memory.real()),
        forced_(limits.forced),
        on_done_(on_done) {}

  void work() {
    Worker worker;
    try {
      for (std::size_t next = next_++; next < order_.size(); next = next_++) {
        store_(order_[next], run_point(order_[next], worker));
        const std::scoped_lock lock(mutex_);
        on_done_(++done_);
      }
    } catch (...) {
      next_ = order_.size();
      reserve(worker, 0);
      throw;
    }
    reserve(worker, 0);
  }

 private:
  struct Worker {
    Simulator simulator;
    double reserved = 0;
  };

  // A worker that must wait lets go of what it holds first.
  void reserve(Worker& worker, double bytes) {
    std::unique_lock lock(mutex_);
    const auto fits = [&] { return holders_ == 0 || bytes == 0 || reserved_ + bytes <= budget_; };
    holders_ -= worker.reserved > 0 ? 1 : 0;
    reserved_ -= std::exchange(worker.reserved, 0);
    if (bytes == 0 || !fits()) worker.simulator = {};
    freed_.notify_all();
    freed_.wait(lock, fits);
    holders_ += bytes > 0 ? 1 : 0;
    reserved_ += worker.reserved = bytes;
  }

  Json run_point(std::uint32_t point, Worker& worker) {
    try {
      const Scenario scenario = load_scenario(source_.at(plan_, point), Depth::jobs, forced_);
      reserve(worker, estimate_memory(scenario, Depth::jobs).real());
      return json_of(worker.simulator.run_operations(scenario));
    } catch (const MemoryRefusal& error) {
      return {{"error", error.what()}, {of_this_machine, true}};
    } catch (const std::bad_alloc&) {
      worker.simulator = {};
      return {{"error", "out of memory; try a smaller fabric or job"}, {of_this_machine, true}};
    } catch (const InputError& error) {
      return {{"error", error.what()}};
    } catch (const StuckError& error) {
      return {{"error", std::string("the simulation cannot finish: ") + error.what()}};
    }
  }

  const ScenarioSource& source_;
  const SweepPlan& plan_;
  std::vector<std::uint32_t> order_;
  const StorePoint& store_;
  double budget_;
  bool forced_;
  const std::function<void(std::uint32_t)>& on_done_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
  double reserved_ = 0;
  std::uint32_t holders_ = 0;
  std::uint32_t done_ = 0;
};

}  // namespace

// The workers are threads of their own, because they may block, which a task in a parallel loop must not.
void run_points(const ScenarioSource& source, const SweepPlan& plan, const std::vector<std::uint32_t>& points,
                const StorePoint& store, const SweepLimits& limits,
                const std::function<void(std::uint32_t)>& on_done) {
  Runner runner(source, plan, points, store, limits, on_done);
  const std::uint32_t count = std::min(limits.threads, size32(points));
  std::vector<std::future<void>> workers;
  for (std::uint32_t i = 0; i < count; ++i)
    workers.push_back(std::async(std::launch::async,
                                 [&] { with_threads(limits.threads / count, [&] { runner.work(); }); }));
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace closim::inline sweep
