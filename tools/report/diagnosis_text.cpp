// Why a job lost time, what its end waited for, and what would help.
#include "tools/report/result_report.hpp"

#include "base/format.hpp"
#include "sim/remedies/what_if.hpp"

namespace closim::inline report {

namespace {

// A cause that takes a smaller share of the job's time is not listed.
constexpr double least_share_listed = 1e-4;
// Nor is a cure offered for less than this.
constexpr double least_share_cured = 0.01;

bool is_listed(Time time, const JobResult& job) {
  return time.real() > least_share_listed * job.judged_time().real();
}

struct LossCause {
  std::string_view name;
  Time time;
  std::string_view cure;
};

// The largest first.
std::vector<LossCause> causes_of(const JobResult& job) {
  if (!job.lost) return {};
  const LostTime& lost = *job.lost;
  const Time between_sites = lost.between_sites.value_or(Time{});
  std::vector<LossCause> causes = {
      {"capacity", lost.capacity - between_sites, "give the switches more uplinks"},
      {"the links between sites", between_sites, "add links between the sites, or keep the job in one"},
      {"routing collisions", lost.collisions,
       "spread each flow over all its paths, or pack the job onto neighboring hosts if it is scattered"},
      {"placement", lost.placement, "pack the job onto neighboring hosts"},
      {"congestion that spreads", lost.spreading, "turn on congestion control"},
      {"slow GPUs", lost.stragglers, "replace the slow GPUs"},
      {"faults", lost.faults, "repair the faults"},
      {"queues and pauses", lost.queues, "tune the congestion control"}};
  std::erase_if(causes, [&](const LossCause& cause) { return !is_listed(cause.time, job); });
  std::ranges::stable_sort(causes, std::greater<>(), &LossCause::time);
  return causes;
}

// The runs that did not come out in the order that the causes assume.
std::string surprises(const JobResult& job) {
  const LostTime& lost = job.lost.value();
  std::string text;
  const auto is_notable = [&](const std::optional<Time>& other) {
    return other && *other / job.judged_time() > 1.01;
  };
  if (is_notable(lost.slower_spread))
    text += fmt::format(" Its routes beat an even spread over all paths, which would take {}.",
                        format_time(lost.slower_spread.value()));
  if (is_notable(lost.slower_packed))
    text += fmt::format(" Its placement beats packing the jobs, which would take {}.",
                        format_time(lost.slower_packed.value()));
  if (const Time saved = job.healthy_time.value_or(job.judged_time()) - job.judged_time();
      is_listed(saved, job))
    text += fmt::format(" The faults happen to save it {}.", format_time(saved));
  if (lost.packets_sooner)
    text += fmt::format(" Its packets end {} sooner than the flow engine expects.",
                        format_time(*lost.packets_sooner));
  return text;
}

std::string culprits(const JobResult& job) {
  constexpr std::size_t most_named = 3;
  const LostTime& lost = job.lost.value();
  std::string text;
  if (is_listed(lost.stragglers, job)) {
    std::vector<std::string> names = job.slow_gpus;
    if (names.size() > most_named) {
      names.resize(most_named);
      names.push_back(format_count(job.slow_gpus.size() - most_named) + " more");
    }
    text += fmt::format(" The {} {}.", names.size() == 1 ? "straggler is" : "stragglers are",
                        prose_list(names, "and"));
  }
  if (is_listed(lost.faults, job) && job.traffic && job.traffic->busiest_slowed_link) {
    const LinkLoad& link = *job.traffic->busiest_slowed_link;
    text += fmt::format(" The slowed link that it loads most is {} > {}, at {}.", link.from, link.to,
                        format_rate(link.speed.real()));
  }
  return text;
}

Table loss_table(const JobResult& job) {
  Table table("lrr", {{"Cause", "Lost", job.service ? "Of a request" : "Of the job"}});
  for (const LossCause& cause : causes_of(job)) {
    const double share = cause.time / job.judged_time();
    table.add({std::string(cause.name), format_time(cause.time),
               share < 5e-4 ? "under 0.1%" : format_percent(share)});
  }
  return table;
}

Table critical_path_table(const JobResult& job) {
  Table table("lrlrl", {{"Critical path", "Delay", "Longest call", "Adds", "Held back by"}});
  for (const CriticalTraffic& traffic : job.critical_path) {
    if (traffic.delay_s <= least_share_listed * job.judged_time().seconds()) continue;
    std::vector row = {std::string(traffic.purpose), format_seconds(traffic.delay_s)};
    if (!traffic.op.empty())
      row.insert(row.end(), {fmt::format("{} of {}", traffic.op, format_bytes(traffic.size.real())),
                             format_seconds(traffic.longest_s)});
    if (traffic.link)
      row.push_back(
          fmt::format("{} > {} (link {})", traffic.link->from, traffic.link->to, traffic.link->link.value));
    table.add(row, traffic.link ? link_target(traffic.link->link) : RowTarget());
  }
  return table;
}

double gain_of(const Remedy& remedy, const Result& result) {
  return 1 - worst_slowdown_after(remedy, result) / result.worst_job()->slowdown;
}

std::string remedy_offer(const Remedy& remedy, const Result& result) {
  const double added = remedy.cost_usd - result.fabric.bill.usd();
  return fmt::format("{}: that saves {} of the time, {}.", remedy.name,
                     format_percent(gain_of(remedy, result)),
                     added >= 1    ? fmt::format("for {} more", format_dollars(added))
                     : added <= -1 ? fmt::format("and {} too", format_dollars(-added))
                                   : "at no added cost");
}

}  // namespace

std::string remedy_answer(const Result& result) {
  if (!result.what_if) return {};
  std::vector<Remedy> helpful = *result.what_if;
  std::erase_if(helpful, [&](const Remedy& remedy) { return gain_of(remedy, result) < 5e-4; });
  if (helpful.empty()) return "No remedy that closim tried saves time.";
  // Of those that gain nearly the most, the cheapest and then the simplest.
  constexpr double nearly = 0.9;
  const Remedy& best = *std::ranges::min_element(helpful, {}, [&](const Remedy& remedy) {
    return std::tuple(gain_of(remedy, result) < nearly * gain_of(helpful[0], result), remedy.cost_usd,
                      remedy.settings.size());
  });
  const auto is_free = [&](const Remedy& remedy) { return remedy.cost_usd < result.fabric.bill.usd() + 1; };
  const auto free = std::ranges::find_if(helpful, is_free);
  return remedy_offer(best, result) +
         (is_free(best) || free == helpful.end() ? "" : ' ' + remedy_offer(*free, result));
}

std::string cure_answer(const JobResult& job) {
  const std::vector<LossCause> causes = causes_of(job);
  if (causes.empty() || causes[0].time / job.judged_time() < least_share_cured) return {};
  return fmt::format("To win back up to {} of the time, {}.",
                     format_percent(causes[0].time / job.judged_time()), causes[0].cure);
}

std::string doubt_answer(const Result& result) {
  const JobResult& job = *result.worst_job();
  const auto is_notable = [&](Time LostTime::*cause) {
    return job.lost && (*job.lost).*cause / job.judged_time() >= least_share_cured;
  };
  if (is_notable(&LostTime::spreading) && !packet_side(result).congestion.value().packets)
    return "How far congestion spreads is the least certain figure, so check a small case on the packet "
           "engine.";
  if (is_notable(&LostTime::collisions) && result.routing.used == "ecmp")
    return "Which flows collide is chance, so try another seed before you trust a small difference.";
  if (job.training || job.service)
    return "Compute time is estimated from published runs, so trust differences more than the time itself.";
  return {};
}

std::string loss_summary(const JobResult& job) {
  if (!job.lost) return {};
  const auto causes = causes_of(job);
  if (causes.empty()) return "The job loses no time in the fabric." + surprises(job);
  return fmt::format("{} loses {} ({} of its time), {} to {}.{}{}",
                     job.service ? "The mean request" : "The job", format_time(job.lost->total()),
                     format_percent(job.lost->total() / job.judged_time()),
                     causes.size() == 1 ? "all" : "the most", causes[0].name, culprits(job), surprises(job));
}

void report_diagnosis(const JobResult& job, Report& report) {
  report.paragraph(loss_summary(job));
  if (causes_of(job).size() > 1) report.table(loss_table(job), "    ");
  report.table(critical_path_table(job));
}

void report_what_if(const Result& result, Report& report) {
  if (!result.what_if) return;
  report.about(Report::Topic::remedies);
  if (result.what_if->empty()) {
    report.line("What if: closim knows no remedy that fits this fabric.", "").blank_line();
    return;
  }
  const bool several = result.jobs.size() > 1;
  Table table("lrrrl", {{"Remedy", several ? "Worst slowdown" : "Job time", "Gain", "Added cost", "Flags"}});
  for (const Remedy& remedy : *result.what_if) {
    const double slowdown = worst_slowdown_after(remedy, result);
    const double added = remedy.cost_usd - result.fabric.bill.usd();
    table.add(
        {remedy.name +
             (remedy.added_gpus > 0 ? fmt::format(" (adds {})", format_count(remedy.added_gpus, "GPU")) : ""),
         several ? fmt::format("{:.3f}x", slowdown) : format_time(remedy.jobs[0].time),
         format_percent(gain_of(remedy, result)),
         fmt::format("{}{}", added < 0 ? "-" : "", format_dollars(std::abs(added))),
         set_flags(remedy.settings)},
        {.settings = remedy.settings});
  }
  report.heading("What if: each row is the scenario run again").table(table).blank_line();
}

}  // namespace closim::inline report
