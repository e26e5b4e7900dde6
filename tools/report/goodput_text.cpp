// The part of a report that gives the goodput.
#include "tools/report/result_report.hpp"

#include "base/format.hpp"

namespace closim::inline report {
namespace {

constexpr std::size_t most_job_rows = 12;

std::string format_mean(double count) {
  return count < 99.95 ? fmt::format("{:.3g}", std::round(count * 100) / 100)
                       : format_count(static_cast<std::uint64_t>(std::llround(std::min(count, 9e18))));
}

std::string format_tokens(double tokens) {
  for (const auto& [unit, name] : {std::pair(1e12, "trillion"), {1e9, "billion"}, {1e6, "million"}}) {
    if (tokens >= unit) return fmt::format("{:.4g} {}", tokens / unit, name);
  }
  return format_mean(tokens);
}

std::string months_picture(const Goodput& goodput) {
  std::vector<double> shares;
  std::ranges::transform(goodput.time.by_slice, std::back_inserter(shares), useful_share);
  return column_picture("Goodput of the first seed", shares, 1, goodput.duration_s);
}

std::string checkpoint_summary(const Goodput& goodput) {
  CLOSIM_ASSERT(!goodput.jobs.empty());
  const JobGoodput& job = goodput.jobs.front();
  const std::string saves =
      job.checkpoint_interval_s >= goodput.duration_s ? "takes no checkpoint"
      : job.checkpoint_bytes == 0 && job.checkpoint_stall_s == 0
          ? "has nothing to save"
          : fmt::format("saves{} after every {} of training, which stalls it for {}",
                        job.checkpoint_bytes > 0 ? ' ' + format_bytes(job.checkpoint_bytes) : "",
                        format_duration(job.checkpoint_interval_s), format_duration(job.checkpoint_stall_s));
  return fmt::format(
      "Job {} {}. A restart takes {}. {} On average {} hosts are down, and at most {}.", job.name, saves,
      format_duration(job.restart_s),
      goodput.spare_hosts
          ? fmt::format("The fabric has {}{}.", format_count(*goodput.spare_hosts, "spare host"),
                        goodput.added_hosts > 0
                            ? fmt::format(", for which it grew by {}, and those are billed",
                                          format_count(goodput.added_hosts, "host"))
                            : "")
          : "Spares are unlimited, and come from outside the fabric.",
      format_mean(goodput.mean_hosts_down), format_mean(goodput.most_hosts_down));
}

std::string goodput_method(const Goodput& goodput) {
  const std::string states =
      goodput.states == 0 ? "No job ran in a degraded state."
      : goodput.states == goodput.timed_states
          ? fmt::format("A step was simulated in each degraded state, of which there were {}.",
                        format_count(goodput.states))
          : fmt::format(
                "A step was simulated in {} of {} degraded states, and each other state took the time of one "
                "like it. That adds an error of about {:.2f}%.",
                format_count(goodput.timed_states), format_count(goodput.states), 100 * goodput.reuse_error);
  const std::string range =
      goodput.range ? fmt::format(
                          "Failure rates differ between clusters: at twice these, goodput would be {}, and "
                          "at half, {}. ",
                          format_percent(goodput.range->first), format_percent(goodput.range->second))
                    : "";
  return range + states +
         " Counts and times are means over the seeds. Planned stops, slow GPUs and storage failures are not "
         "modeled.";
}

Cells time_use_cells(const Goodput& goodput) {
  const Names meanings = {"training, at the healthy step time",   "stalled to save",
                          "from a failure to the first new step", "training that no checkpoint had saved",
                          "slower steps, and stalls for retries", "for a spare or a repair"};
  Cells cells = {{"Use of time", "Time", "Share", ""}};
  for (std::size_t use = 0; use < meanings.size(); ++use) {
    const double seconds = goodput.time.seconds.at(use);
    cells.push_back({std::string(time_use_names.at(use)), format_duration(seconds),
                     format_percent(seconds / goodput.duration_s), std::string(meanings[use])});
  }
  return cells;
}

Cells part_cells(const Goodput& goodput) {
  Cells cells = {{"Part", "Failures", "Interruptions", "Lost time", "Share"}};
  for (const PartKind kind : part_kinds) {
    if (goodput.failures[kind] == 0) continue;
    const double seconds = goodput.time.lost_s[kind];
    cells.push_back({std::string(name_of(kind)), format_mean(goodput.failures[kind]),
                     format_mean(goodput.interruptions[kind]), format_duration(seconds),
                     format_percent(seconds / goodput.duration_s)});
  }
  return cells;
}

Cells goodput_job_cells(const Goodput& goodput) {
  if (goodput.jobs.size() < 2) return {};
  Cells cells = {{"Job", "Goodput", "Interruptions", "Tokens", "Checkpoint interval"}};
  for (const JobGoodput& job : std::span(goodput.jobs).first(std::min(goodput.jobs.size(), most_job_rows)))
    cells.push_back({job.name, format_percent(job.ratio), format_mean(job.interruptions),
                     format_tokens(job.tokens), format_duration(job.checkpoint_interval_s)});
  if (goodput.jobs.size() > most_job_rows) cells.push_back({"--json lists the rest"});
  return cells;
}

Table remedy_table(const Goodput& goodput) {
  Table table("lrl", {{"Remedy", "Goodput", "Flags"}});
  for (const GoodputRemedy& remedy : goodput.remedies)
    table.add({remedy.change, (remedy.settings.empty() ? "at most " : "") + format_percent(remedy.ratio),
               set_flags(remedy.settings)},
              {.settings = remedy.settings});
  return table;
}

}  // namespace

std::string goodput_answer(const Result& result) {
  const Goodput& goodput = result.goodput.value();
  CLOSIM_ASSERT(!goodput.ratios.empty());
  const auto [least, most] = std::ranges::minmax(goodput.ratios);
  const double interruptions = sum_of(goodput.interruptions);
  return fmt::format(
      "Goodput is {} over {}{}. {}{}", format_percent(goodput.ratio), format_duration(goodput.duration_s),
      least < most ? fmt::format(", from {} to {} in {} seeds", format_percent(least), format_percent(most),
                                 goodput.ratios.size())
                   : "",
      interruptions > 0 ? fmt::format("Work is interrupted {}, or every {}.",
                                      interruptions == 1 ? "once" : format_mean(interruptions) + " times",
                                      format_duration(goodput.duration_s / interruptions))
                        : "Nothing interrupts the work.",
      goodput.tokens > 0 ? fmt::format(" Training delivers {} tokens.", format_tokens(goodput.tokens)) : "");
}

std::string goodput_remedy(const Goodput& goodput) {
  if (goodput.remedies.empty()) return "No remedy that closim tries would gain 0.05% of the time.";
  const GoodputRemedy& best = goodput.remedies.front();
  return fmt::format("{}: that would gain most, for a goodput of {}{}.", best.change,
                     best.settings.empty() ? "at most " : "", format_percent(best.ratio));
}

void report_goodput(const Result& result, Report& report) {
  const Goodput& goodput = result.goodput.value();
  report.about(Report::Topic::months)
      .terminal_text(wrap(goodput_answer(result), ""))
      .paragraph(economics_summary(result.economics), "")
      .blank_line();
  for (const Table& table : {Table("lrrl", time_use_cells(goodput)), Table("lrrrr", part_cells(goodput)),
                             Table("lrrrr", goodput_job_cells(goodput))}) {
    if (table.cells().size() > 1) report.table(table).blank_line();
  }
  report.paragraph(checkpoint_summary(goodput), "")
      .blank_line()
      .terminal_text(months_picture(goodput))
      .blank_line()
      .paragraph(goodput_remedy(goodput), "")
      .table(remedy_table(goodput))
      .blank_line()
      .paragraph(goodput_method(goodput), "");
}

}  // namespace closim::inline report
