#include "tools/serve/kept_run.hpp"

#include "tools/pages/pages.hpp"

namespace closim::serve {

KeptRun::KeptRun(Scenario scenario, Result result)
    : scenario_(std::move(scenario)), result_(std::move(result)), page_(result_page(result_)) {}

Json KeptRun::answer(std::string_view question, std::optional<std::uint32_t> interval) const {
  constexpr std::string_view flow_prefix = "flow:";
  const auto flows = get(flows_);
  const auto by_interval = get(by_interval_);
  if (interval && (!by_interval || *interval >= by_interval->intervals.value().count))
    throw InputError({"closim serve"}, "the run has no such interval; pick one with the slider");
  const auto answer_with = [&](const CableLoads& loads) {
    return flows && question.starts_with(flow_prefix)
               ? page_.map->flow(question.substr(flow_prefix.size()), *flows, loads)
               : page_.map->answer(question, loads);
  };
  return interval ? answer_with(CableLoads(*result_.views, *by_interval, *interval))
                  : answer_with(page_.map->mean_loads());
}

Json KeptRun::flows_on(std::string_view link, const CancelFlag& cancel, const OnProgress& on_progress) {
  if (result_.jobs.empty())
    throw InputError({"closim serve"}, "no job ran, so there are no flows; add a job");
  if (!get(flows_)) {
    auto flows = std::make_shared<const FlowIndex>(result_.views->cluster.with_cancel(cancel), scenario_,
                                                   [&](double done) { on_progress("listing flows", done); });
    const std::scoped_lock lock(mutex_);
    flows_ = std::move(flows);
  }
  return page_.map->flows_on(link, *get(flows_), cancel);
}

void KeptRun::count_intervals(const CancelFlag& cancel, const OnProgress& on_progress) {
  if (get(by_interval_) || result_.jobs.empty()) return;
  auto loads = std::make_shared<const LinkLoads>(
      count_by_interval(*result_.views, scenario_, cancel,
                        [&](double done) { on_progress("counting loads over time", done); }));
  const std::scoped_lock lock(mutex_);
  by_interval_ = std::move(loads);
}

}  // namespace closim::serve
