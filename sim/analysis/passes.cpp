#include "sim/analysis/passes.hpp"

#include "base/machine.hpp"

namespace closim::inline analysis {
namespace {

struct PassDropped : std::exception {};

}  // namespace

RunRecord PassRunner::run(std::string_view name, std::string_view stage, const Cluster& cluster,
                          std::span<const PlacedJob> jobs, EngineFactory engine, RunOptions options) {
  const auto report = [this](std::string_view of, double done) {
    if (dropped_) throw PassDropped();
    if (std::this_thread::get_id() == observed_thread_) observer_.progress(of)(done);
  };
  options.hooks.on_progress = std::bind_front(report, stage);
  const Stopwatch watch;
  RunRecord record = run_pass(cluster, jobs, engine, options);
  if (times_.empty() || times_.back().name != name) times_.push_back({std::string(name)});
  times_.back().wall_s += watch.seconds();
  return record;
}

void Passes::Planned::run_once() {
  if (taken.exchange(true)) return;
  try {
    work(runner);
  } catch (...) {
    error = std::current_exception();
  }
  done = true;
}

Passes::~Passes() {
  for (PlannedId id{0}; id.value < planned_.size(); ++id) drop(id);
}

PlannedId Passes::plan(std::function<void(PassRunner&)> work) {
  Planned& planned = planned_.emplace_back(observer_, std::move(work));
  background_.add([&planned] { planned.run_once(); });
  return PlannedId{size32(planned_) - 1};
}

void Passes::finish(PlannedId id, bool is_needed) {
  if (!is_needed) return drop(id);
  Planned& planned = planned_[id.value];
  planned.run_once();
  if (!planned.done) background_.wait();
  if (planned.error) std::rethrow_exception(planned.error);
  times_.insert(times_.end(), planned.runner.times_.begin(), planned.runner.times_.end());
}

void Passes::drop(PlannedId id) {
  if (!id.valid()) return;
  planned_[id.value].taken = true;
  planned_[id.value].runner.dropped_ = true;
}

}  // namespace closim::inline analysis
