// The page of a sizing, a run, a goodput or tenants.
#include "tools/pages/pages.hpp"

#include "base/format.hpp"
#include "tools/pages/fabric_map.hpp"
#include "tools/report/result_report.hpp"

namespace closim::inline pages {

namespace {

constexpr std::size_t most_timelines = 4;

std::string job_answer(const JobResult& job) {
  if (job.service)
    return fmt::format("Job {} serves {} on {}. {}", job.name, format_count(job.service->requests, "request"),
                       format_count(job.ranks, "GPU"), service_answer(*job.service));
  const std::string time = job.training ? fmt::format("A training step of job {} takes {}", job.name,
                                                      format_seconds(job.training->step_time_s))
                                        : fmt::format("Job {} takes {}", job.name, format_time(job.time));
  return fmt::format("{} on {}. {}", time, format_count(job.ranks, job.slice.empty() ? "GPU" : "slice"),
                     loss_summary(job));
}

// Some may be empty.
std::vector<std::string> answers_of(const Result& result) {
  if (result.goodput) return {goodput_answer(result), goodput_remedy(*result.goodput)};
  if (result.tenants)
    return {tenants_answer(result),
            result.tenants->worst ? worst_tenant_answer(*result.tenants->worst) + '.' : ""};
  const FabricSummary& fabric = result.fabric;
  const std::string bill = fmt::format("The network costs {} at estimated prices, and draws {}.",
                                       format_dollars(fabric.bill.usd()), format_power(fabric.bill.watts()));
  if (result.jobs.empty())
    return {fmt::format("A fabric for {} needs {} in {}, and {}.", format_count(fabric.gpus, "GPU"),
                        format_count(fabric.switches, "switch", "switches"),
                        format_count(fabric.tiers.size(), "tier"), format_count(fabric.cables, "cable")),
            bill};
  const JobResult& job = *result.worst_job();
  return {remedy_answer(result), job_answer(job), result.what_if ? "" : cure_answer(job), bill,
          doubt_answer(result)};
}

void add_figures(const Result& result, Page& page) {
  const FabricSummary& fabric = result.fabric;
  if (result.goodput) page.add_figure(format_percent(result.goodput->ratio), "goodput");
  if (result.tenants) {
    const TenantFigures& tenants = result.tenants->figures;
    page.add_figure(format_slowdown(tenants.slowdown.p95), "95th percentile of slowdown");
    page.add_figure(format_percent(tenants.occupancy), "of GPUs in use");
  }
  if (!result.jobs.empty()) {
    const JobResult& job = *result.worst_job();
    if (!job.training && !job.service) page.add_figure(format_time(job.time), "job time");
    if (job.service)
      page.add_figure(format_seconds(job.service->level.ttft.p99_s),
                      "to the first token, at the 99th percentile");
    if (job.service)
      page.add_figure(format_seconds(job.service->level.tpot.p99_s),
                      "for each later token, at the 99th percentile");
    if (job.training) page.add_figure(format_seconds(job.training->step_time_s), "step time");
    if (job.training) page.add_figure(format_percent(job.training->mfu), "of peak FLOP/s (MFU)");
  }
  if (const std::optional<Congestion>& congestion = packet_side(result).congestion;
      congestion && congestion->packets) {
    page.add_figure(format_count(congestion->packets->pause_frames), "pause frames");
    page.add_figure(format_count(congestion->packets->drops), "packets dropped");
  }
  if (fabric.pods > 1)
    page.add_figure(format_count(fabric.cables_per_pod), "cables from each pod to the core");
  page.add_figure(format_count(fabric.switches), fabric.switches == 1 ? "switch" : "switches");
  page.add_figure(format_dollars(fabric.bill.usd() / fabric.gpus), "of network per GPU");
  if (!result.bisection || result.bisection->non_blocking_gbps == 0) return;
  page.add_figure(format_percent(result.bisection->ratio()), "of full bisection");
  page.add_figure(format_percent(result.bisection->effective_ratio), "of line rate for random pairs");
}

}  // namespace

void add_result(const Result& result, Page& page) {
  using Topic = Report::Topic;
  page.map = std::make_shared<FabricMap>(result);
  page.add_subject(scenario_summary(json_of(result.scenario)));
  add_figures(result, page);
  page.add(result.warnings);
  if (result.goodput) page.add(Topic::months, json_of(months_chart(*result.goodput)));
  if (result.tenants) {
    page.add(Topic::tenants, page.map->floor_by_job());
    for (const Chart& chart : weeks_charts(*result.tenants)) page.add(Topic::tenants, json_of(chart));
  }
  for (const JobResult* const job : jobs_worst_first(result, most_timelines))
    page.add(Topic::timeline, timeline_json(*job, result.views->start));
  if (result.congestion) {
    for (const Chart& chart : history_charts(result)) page.add(Topic::traffic, json_of(chart));
  }
  page.add(result_report(result).about(Topic::method).line("Prices are indicative, and most are estimates."));
  page.add(Topic::fabric, page.map->floor());
}

Page result_page(const Result& result) {
  std::vector<std::string> answers = answers_of(result);
  answers.insert(answers.begin(), headline(result));
  std::erase(answers, "");
  Page page(result.name, fmt::format("{}", fmt::join(answers, " ")));
  add_result(result, page);
  return page;
}

}  // namespace closim::inline pages
