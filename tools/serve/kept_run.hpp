// A result that the explorer keeps, so that the page can ask about its fabric.
#pragma once

#include "tools/commands/commands.hpp"
#include "tools/pages/fabric_map.hpp"

namespace closim::serve {

// Any thread may use it.
class KeptRun {
 public:
  KeptRun(Scenario scenario, Result result);
  KeptRun(const KeptRun&) = delete;
  KeptRun& operator=(const KeptRun&) = delete;
  ~KeptRun() = default;

  [[nodiscard]] const Page& page() const { return page_; }
  [[nodiscard]] const Result& result() const { return result_; }

  // One of FabricMap's questions, or flow:N for a flow that flows_on() listed. An interval needs
  // count_intervals().
  [[nodiscard]] Json answer(std::string_view question, std::optional<std::uint32_t> interval) const;

  // The first call of each simulates the jobs again.
  Json flows_on(std::string_view link, const CancelFlag& cancel, const OnProgress& on_progress);
  void count_intervals(const CancelFlag& cancel, const OnProgress& on_progress);

 private:
  template <class Kept>
  [[nodiscard]] Kept get(const Kept& kept) const {
    const std::scoped_lock lock(mutex_);
    return kept;
  }

  Scenario scenario_;
  Result result_;
  Page page_;
  mutable std::mutex mutex_;  // for the two pointers
  std::shared_ptr<const FlowIndex> flows_;
  std::shared_ptr<const LinkLoads> by_interval_;
};

}  // namespace closim::serve
