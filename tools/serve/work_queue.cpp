#include "tools/serve/work_queue.hpp"

#include "base/parallel.hpp"

#ifdef CLOSIM_MIMALLOC
#include <mimalloc.h>
#endif

namespace closim::serve {
namespace {

constexpr std::size_t most_waiting = 16;
constexpr double abandoned_after_s = 15;
constexpr std::chrono::milliseconds longest_wait{200};

void release_free_memory() {
#ifdef CLOSIM_MIMALLOC
  mi_collect(true);
#endif
}

}  // namespace

Json problem_json(const Problem& problem) {
  const Location& where = problem.where;
  return {
      {"source", where.source}, {"line", where.line}, {"column", where.column}, {"message", problem.message}};
}

Json or_error(const std::function<Json()>& work) {
  try {
    return work();
  } catch (const InputError& error) {
    Json problems = Json::array();
    for (const Problem& problem : error.problems()) problems.push_back(problem_json(problem));
    return {{"error", error.what()}, {"problems", problems}};
  } catch (const StuckError& error) {
    return {{"error", fmt::format("The simulation cannot finish: {}", error.what())}};
  } catch (const ResultExpired& error) {
    return {{"error", error.what()}, {"expired", true}};
  } catch (const WorkCanceled&) {
    return {{"canceled", true}};
  } catch (const std::bad_alloc&) {
    return {{"error", "closim ran out of memory; try a smaller fabric or job."}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

WorkQueue::WorkQueue() {
  for (std::thread& worker : workers_) worker = std::thread(&WorkQueue::work_on, this, thread_count());
}

WorkQueue::~WorkQueue() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    for (const auto& [ticket, item] : items_) item->cancel.raise();
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

// The caller holds the lock.
void WorkQueue::drop_abandoned() {
  const auto dropped = std::erase_if(items_, [](const auto& entry) {
    const bool abandoned = entry.second->since_asked.seconds() > abandoned_after_s;
    if (abandoned) entry.second->cancel.raise();
    return abandoned;
  });
  if (dropped > 0) changed_.notify_all();
}

std::uint64_t WorkQueue::add(Work work) {
  const std::scoped_lock lock(mutex_);
  drop_abandoned();
  if (items_.size() >= most_waiting)
    throw InputError({"closim serve"},
                     fmt::format("{} runs are already waiting; let them end, or cancel some", most_waiting));
  const auto item = items_[++last_ticket_] = std::make_shared<Item>();
  item->work = std::move(work);
  changed_.notify_all();
  return last_ticket_;
}

Json WorkQueue::wait(std::uint64_t ticket) {
  std::unique_lock lock(mutex_);
  if (!items_.contains(ticket)) return {{"canceled", true}};
  const std::shared_ptr<Item> item = items_[ticket];
  item->since_asked = {};
  drop_abandoned();
  if (changed_.wait_for(lock, longest_wait, [&] { return item->reply.has_value(); })) {
    items_.erase(ticket);
    return *std::exchange(item->reply, Json{{"canceled", true}});
  }
  return {{"progress",
           {{"text", item->running ? item->progress.line(false) : "waiting for other work"},
            {"done", item->progress.stage_and_share().second}}}};
}

void WorkQueue::cancel(std::uint64_t ticket) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = items_.extract(ticket)) entry.mapped()->cancel.raise();
  changed_.notify_all();
}

// The first that has no reply, unless that is running. The caller holds the lock.
std::shared_ptr<WorkQueue::Item> WorkQueue::next() const {
  const auto first = std::ranges::find_if(items_, [](const auto& entry) { return !entry.second->reply; });
  return first == items_.end() || first->second->running ? nullptr : first->second;
}

void WorkQueue::work_on(std::uint32_t threads) {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return closing_ || next(); });
    if (closing_) return;
    const std::shared_ptr<Item> item = next();
    item->running = true;
    const Work work = std::exchange(item->work, nullptr);
    lock.unlock();
    const OnProgress on_progress = [&](std::string_view stage, double done) {
      if (const std::unique_lock held(mutex_, std::try_to_lock); held) drop_abandoned();
      item->cancel.check();
      item->progress.update(stage, done);
    };
    Json reply;
    with_threads(threads, [&] { reply = or_error([&] { return work(item->cancel, on_progress); }); });
    release_free_memory();
    lock.lock();
    item->reply = std::move(reply);
    changed_.notify_all();
  }
}

}  // namespace closim::serve
