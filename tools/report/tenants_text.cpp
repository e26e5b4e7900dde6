// What a fabric costs the jobs that share it, in words.
#include "base/format.hpp"
#include "tools/report/result_report.hpp"

namespace closim::inline report {
namespace {

std::string format_price(double usd) {
  return usd >= 100 ? format_dollars(usd) : fmt::format("${:.3f}", usd);
}

std::string format_wait(double seconds) { return seconds > 0 ? format_duration(seconds) : "none"; }

// What the neighbors cost is the rest of a slowdown, so a small one may be only the engine's tolerance.
bool has_clear_cause(const WorstTenant& worst) {
  constexpr double least_sure_share = 0.01;
  return worst.cause != "neighbors" || worst.causes.neighbors >= least_sure_share;
}

Table mix_table(const Tenancy& tenancy) {
  Table table("lrrrrrrrr",
              {{"Jobs", "Count", "GPU time", "Mean wait", "95% wait", "Mean", "Median", "95%", "Worst"}});
  const auto add = [&](const Tenancy::Entry& entry) {
    std::vector<std::string> row = {entry.name, format_count(entry.jobs), format_percent(entry.share),
                                    format_wait(entry.wait.mean_s), format_wait(entry.wait.p95_s)};
    for (const auto figure : {&Slowdowns::mean, &Slowdowns::p50, &Slowdowns::p95, &Slowdowns::max})
      row.push_back(entry.slowdown ? format_slowdown((*entry.slowdown).*figure) : "");
    table.add(row);
  };
  for (const Tenancy::Entry& entry : tenancy.mix) {
    if (tenancy.mix.size() > 1 && (entry.jobs > 0 || entry.share > 0)) add(entry);
  }
  const TenantFigures& figures = tenancy.figures;
  add({"all", tenancy.jobs - tenancy.never_fit, 1, figures.wait,
       when(figures.samples > 0 || tenancy.moments == 0, figures.slowdown)});
  return table;
}

void report_worst_tenant(const WorstTenant& worst, Report& report) {
  const std::map<std::string, std::string> meanings = {
      {"capacity", "the fabric is too thin for it, even packed and alone"},
      {"placement",
       fmt::format("its hosts lie under {} of a rail, where {} would hold them",
                   format_count(worst.leaves, "leaf", "leaves"), format_count(worst.fewest_leaves))},
      {"collisions", "its own flows are routed onto the same links"},
      {"faults", "links are down or slowed"},
      {"neighbors", "other jobs load or pause the links that it uses"}};
  Table table("lrl");
  const Json causes = fields_json(worst.causes);
  for (const auto& [cause, share] : causes.items()) {
    if (share >= 0.0005 && has_clear_cause(worst))
      table.add({cause, '+' + format_percent(share), meanings.at(cause)});
  }
  report.paragraph(worst_tenant_answer(worst) + (has_clear_cause(worst) ? ':' : '.'), "")
      .list(table)
      .terminal_text("  --output FILE writes that moment as a scenario for closim run.\n\n");
}

// A slice with no sample has the figure of the nearest one.
std::string weeks_picture(const Tenancy& tenancy) {
  std::vector<double> busy;
  std::vector<double> losses;
  for (const Tenancy::Slice& slice : tenancy.slices) {
    const double middle_s = (size32(busy) + 0.5) * tenancy.duration_s / size32(tenancy.slices);
    busy.push_back(slice.occupancy);
    const auto nearest = std::ranges::min_element(
        tenancy.sampled, {}, [&](const Tenancy::Sample& sample) { return std::abs(sample.at_s - middle_s); });
    losses.push_back(nearest != tenancy.sampled.end() && slice.occupancy > 0 ? nearest->mean - 1 : 0);
  }
  constexpr int rows = 3;
  const double top = std::ceil(100 * std::ranges::max(losses) / rows) * rows / 100;
  return column_picture("GPUs in use", busy, 1, tenancy.duration_s) +
         (std::ranges::max(losses) < 0.001 ? ""
                                           : '\n' + column_picture("Time that the fabric adds to its jobs",
                                                                   losses, top, tenancy.duration_s, rows));
}

std::string tenants_method(const Tenancy& tenancy) {
  const TenantFigures& figures = tenancy.figures;
  if (tenancy.moments == 0) return "No job sends across the fabric.";
  if (figures.samples == 0) return "No moment was simulated, so no job was slowed.";
  return "A slowdown is against the same job, packed and alone on a non-blocking fabric. " +
         (tenancy.every_moment
              ? fmt::format("The running jobs were simulated each time that they changed: {}.",
                            format_count(figures.samples, "moment"))
              : fmt::format(
                    "Of {}, {} were simulated. That adds a standard error of {:.3f} to the mean and {:.3f} "
                    "to "
                    "the 95th percentile, and a moment that was left out may be worse than the worst here.",
                    format_count(tenancy.moments, "moment"), format_count(figures.samples),
                    figures.slowdown.mean_error, figures.slowdown.p95_error)) +
         " Failures are not modeled, and prices are indicative.";
}

}  // namespace

std::string judged_text(const Outcome& outcome) {
  return outcome.tenants ? format_slowdown(outcome.tenants->slowdown.p95) : format_seconds(outcome.time_s);
}

std::string limit_text(const TenantFigures& tenants) {
  return fmt::format("95% of the GPU time within {:.3g}% of full speed", 100 * (tenants.max_slowdown - 1));
}

std::string tenants_answer(const Result& result) {
  const Tenancy& tenancy = result.tenants.value();
  const TenantFigures& figures = tenancy.figures;
  const Slowdowns& slowdown = figures.slowdown;
  const std::string verdict =
      figures.samples == 0
          ? ""
          : fmt::format(
                "The fabric {} {}{}. The median slowdown is {}, the 95th percentile {} and the worst {}. ",
                figures.meets_limit() ? "keeps" : "does not keep", limit_text(figures),
                figures.is_near_limit() ? ", though by less than the sampling error" : "",
                format_slowdown(slowdown.p50), format_slowdown(slowdown.p95), format_slowdown(slowdown.max));
  return fmt::format(
      "{}In {}, {} for {} of {}{}. Under scheduler {} they occupy {}, and {}.{}", verdict,
      format_duration(tenancy.duration_s), format_count(tenancy.jobs, "job asks", "jobs ask"),
      format_percent(tenancy.load), format_count(result.fabric.gpus, "GPU"),
      tenancy.never_fit > 0
          ? fmt::format(", not counting {} that can never fit", format_count(tenancy.never_fit))
          : "",
      tenancy.scheduler, format_percent(figures.occupancy),
      figures.wait.mean_s > 0 ? fmt::format("wait {} on average", format_duration(figures.wait.mean_s))
                              : "none waits",
      figures.delivered > 0
          ? fmt::format(" A delivered GPU-hour costs {}.", format_price(figures.usd_per_gpu_hour))
          : "");
}

std::string worst_tenant_answer(const WorstTenant& worst) {
  return fmt::format(
      "The worst tenant is {}, on {}. After {} it is slowed {}, {}", worst.job,
      format_count(worst.gpus, "GPU"), format_duration(worst.at_s), format_slowdown(worst.slowdown),
      has_clear_cause(worst)
          ? fmt::format("mostly by {}{}", worst.cause == "placement" ? "its " : "", worst.cause)
          : "which is too little to tell from the simulation's own error");
}

void report_tenants(const Result& result, Report& report) {
  const Tenancy& tenancy = result.tenants.value();
  report.about(Report::Topic::tenants)
      .terminal_text(wrap(tenants_answer(result), ""))
      .paragraph(economics_summary(result.economics), "")
      .blank_line()
      .heading("Waits, and slowdowns by GPU time")
      .table(mix_table(tenancy))
      .blank_line();
  if (tenancy.worst) report_worst_tenant(*tenancy.worst, report);
  report.terminal_text(weeks_picture(tenancy)).blank_line().paragraph(tenants_method(tenancy), "");
}

std::vector<std::string> tenant_headings() {
  return {"95th percentile", "Mean slowdown", "Mean wait", "GPU-hour"};
}

std::vector<std::string> tenant_cells(const std::optional<TenantFigures>& tenants) {
  if (!tenants) return std::vector<std::string>(tenant_headings().size());
  return {fmt::format("{} +-{:.3f}", format_slowdown(tenants->slowdown.p95), tenants->slowdown.p95_error),
          format_slowdown(tenants->slowdown.mean), format_wait(tenants->wait.mean_s),
          format_price(tenants->usd_per_gpu_hour)};
}

std::string tenants_choice(const NamedOutcomes& candidates) {
  CLOSIM_ASSERT(!candidates.empty());
  const auto figures = [](const auto& candidate) -> const TenantFigures& {
    return candidate.second->tenants.value();
  };
  const auto& best = *std::ranges::min_element(
      candidates, {}, [](const auto& candidate) { return rank_by_limits(*candidate.second); });
  std::string text =
      fmt::format("{} {}{} {}. Its 95th percentile is {}, its network costs {}, and a delivered GPU-hour {}.",
                  figures(best).meets_limit() ? "The cheapest that keeps" : "None keeps",
                  limit_text(figures(best)), figures(best).meets_limit() ? " is" : ". The nearest is",
                  best.first.empty() ? "this one" : best.first, format_slowdown(figures(best).slowdown.p95),
                  format_dollars(best.second->cost_usd), format_price(figures(best).usd_per_gpu_hour));
  std::vector<std::string> doubtful;
  for (const auto& candidate : candidates) {
    if (figures(candidate).is_near_limit() &&
        (candidate.second->cost_usd <= best.second->cost_usd || !figures(best).meets_limit()))
      doubtful.push_back('(' + candidate.first + ')');
  }
  if (!doubtful.empty())
    text += fmt::format(" The limit is within the sampling error of {}, so take more samples.",
                        first_few(doubtful));
  return text;
}

}  // namespace closim::inline report
