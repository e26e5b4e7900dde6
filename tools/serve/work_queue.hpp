// Does the explorer's long work, one piece at a time, while the page asks how far it has come. Canceled work
// may take seconds to notice, so the next piece starts beside it.
#pragma once

#include "tools/commands/commands.hpp"
#include "tools/report/progress.hpp"

namespace closim::serve {

// The page asks about a result that the server has dropped, or that an earlier server made.
struct ResultExpired : std::runtime_error {
  ResultExpired() : runtime_error("The server no longer had this result, so it is simulated again.") {}
};

// As the editor marks it.
Json problem_json(const Problem& problem);
// Gives {error, problems} for what `work` throws about the user's input, and {canceled} if it was canceled.
Json or_error(const std::function<Json()>& work);

class WorkQueue {
 public:
  // The callback throws once the flag is raised.
  using Work = std::function<Json(const CancelFlag& cancel, const OnProgress& on_progress)>;

  WorkQueue();
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  ~WorkQueue();

  // Returns its ticket. Throws an InputError if too much is waiting.
  std::uint64_t add(Work work);
  // Waits a moment, and gives its reply once, or else {progress}. Work that nobody asks about for 15 s is
  // canceled, as when its page was closed.
  Json wait(std::uint64_t ticket);
  void cancel(std::uint64_t ticket);

 private:
  struct Item {
    Work work;
    CancelFlag cancel = CancelFlag::make();
    Progress progress = {};
    Stopwatch since_asked = {};
    bool running = false;
    std::optional<Json> reply = {};
  };

  void drop_abandoned();
  [[nodiscard]] std::shared_ptr<Item> next() const;
  void work_on(std::uint32_t threads);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::uint64_t, std::shared_ptr<Item>> items_;  // by ticket, which counts up
  std::uint64_t last_ticket_ = 0;
  bool closing_ = false;
  std::array<std::thread, 2> workers_;
};

}  // namespace closim::serve
