#include "sim/tenants/tenants_analysis.hpp"

#include "base/format.hpp"
#include "sim/tenants/sampling.hpp"

namespace closim::inline tenants {
namespace {

// A smaller slowdown is not worth an explanation.
constexpr double least_slowdown = 1.0005;
constexpr double notable_backlog = 0.1;

Waits summarize_waits(std::vector<double> waits_s) {
  if (waits_s.empty()) return {};
  std::ranges::sort(waits_s);
  return {std::accumulate(waits_s.begin(), waits_s.end(), 0.0) / size32(waits_s), percentile(waits_s, 0.5),
          percentile(waits_s, 0.95), waits_s.back()};
}

void add_entries(const Sampling& sampling, Tenancy& tenancy) {
  std::set<std::uint32_t> met;
  for (const TimedMoment& timed : sampling.timed) {
    for (const auto& tenant : timed.moment.tenants)
      met.insert(sampling.arrivals.profile_of(tenant->job).entry);
  }
  const std::vector<QueueHistory::Entry>& entries = sampling.history.entries;
  double held = 0;
  for (const QueueHistory::Entry& entry : entries) held += entry.on_fabric_gpu_s + entry.off_fabric_gpu_s;
  std::vector<double> waits_s;
  for (std::uint32_t index = 0; index < entries.size(); ++index) {
    const QueueHistory::Entry& entry = entries[index];
    const bool is_known = met.contains(index) || (entry.on_fabric_gpu_s == 0 && entry.off_fabric_gpu_s > 0);
    tenancy.mix.push_back({.name = sampling.arrivals.spec.mix[index].name,
                           .jobs = size32(entry.waits_s),
                           .share = held > 0 ? (entry.on_fabric_gpu_s + entry.off_fabric_gpu_s) / held : 0,
                           .wait = summarize_waits(entry.waits_s),
                           .slowdown = when(is_known, sampling.slowdowns(index))});
    waits_s.insert(waits_s.end(), entry.waits_s.begin(), entry.waits_s.end());
  }
  tenancy.jobs = size32(waits_s) + tenancy.never_fit;
  tenancy.figures.wait = summarize_waits(std::move(waits_s));
}

std::vector<Tenancy::Occupant> occupants_of(const Arrivals& arrivals, const TimedMoment& timed) {
  std::vector<Tenancy::Occupant> occupants;
  for (const auto& tenant : timed.moment.tenants) {
    Tenancy::Occupant occupant{.name = arrivals.name_of(tenant->job),
                               .gpus = arrivals.jobs[tenant->job].gpus,
                               .slowdown = timed.paces[occupants.size()].slowdown,
                               .hosts = {}};
    for (const HostId host : tenant->hosts) occupant.hosts.push_back(host.value);
    occupants.push_back(std::move(occupant));
  }
  std::ranges::stable_sort(occupants, std::greater<>(), &Tenancy::Occupant::slowdown);
  return occupants;
}

void add_samples(Sampling& sampling, Tenancy& tenancy) {
  const double worst = std::max(tenancy.figures.slowdown.max, least_slowdown);
  for (const TimedMoment& timed : sampling.timed) {
    if (timed.gpu_seconds == 0) continue;
    const Slowdowns own = summarize_slowdowns(sampling.arrivals, {}, {&timed, 1}, false);
    tenancy.sampled.push_back({(timed.moment.at - sampling.arrivals.from).seconds(), own.mean, own.max});
    if (tenancy.occupants.empty() || own.max > tenancy.occupants[0].slowdown) {
      tenancy.occupants = occupants_of(sampling.arrivals, timed);
      tenancy.occupants_at_s = tenancy.sampled.back().at_s;
    }
    if (tenancy.worst || own.max < worst || sampling.cut_short) continue;
    const auto tenant =
        std::ranges::find(timed.paces, own.max, &TimedMoment::Pace::slowdown) - timed.paces.begin();
    tenancy.worst = explain_tenant(sampling.moments, sampling.arrivals, sampling.tree, timed,
                                   static_cast<std::size_t>(tenant));
  }
}

Tenancy summarize_tenancy(Sampling& sampling, std::uint32_t gpus, const Economics& economics) {
  const TenantsSpec& spec = sampling.arrivals.spec;
  const QueueHistory& history = sampling.history;
  const double duration_s = spec.duration.seconds();
  Tenancy tenancy{
      .figures = {.slowdown = sampling.slowdowns(),
                  .max_slowdown = spec.max_slowdown,
                  .delivered = history.delivered_gpu_s / duration_s / gpus,
                  .usd_per_gpu_hour = economics.usd_per_gpu_hour(history.delivered_gpu_s / duration_s),
                  .samples = size32(sampling.timed)},
      .scheduler = std::string(scheduler_names.at(static_cast<std::size_t>(spec.scheduler))),
      .duration_s = duration_s,
      .never_fit = size32(history.never_fit),
      .load = history.asked_gpu_s / duration_s / gpus,
      .gpu_seconds = history.gpu_seconds,
      .moments = history.moments,
      .every_moment = sampling.every_moment,
      .slices = history.slices};
  for (const Tenancy::Slice& slice : tenancy.slices)
    tenancy.figures.occupancy += slice.occupancy / size32(tenancy.slices);
  add_entries(sampling, tenancy);
  add_samples(sampling, tenancy);
  return tenancy;
}

void warn_of_queue(const Arrivals& arrivals, const QueueHistory& history, Warnings& warnings) {
  std::vector<std::string> names;
  names.reserve(history.never_fit.size());
  for (const std::uint32_t job : history.never_fit)
    names.push_back(
        fmt::format("{} ({})", quote(arrivals.name_of(job)), format_count(arrivals.jobs[job].gpus, "GPU")));
  if (!names.empty())
    warnings.add("never-fit",
                 fmt::format("Left out: {} that even the empty fabric could not hold: {}.",
                             format_count(names.size(), "job"), first_few(names)),
                 arrivals.spec.where);
  if (history.backlog_gpu_s > notable_backlog * history.asked_gpu_s && !arrivals.spec.trace)
    warnings.add(
        "queue-grows",
        fmt::format("The cluster falls behind: {} of the work asked for has not started when the duration "
                    "ends. So the waits depend on the duration. Lower tenants.load.",
                    format_percent(history.backlog_gpu_s / history.asked_gpu_s)));
}

}  // namespace

void check_tenants(const Cluster& cluster, const TenantsSpec& spec, Warnings& warnings) {
  const Arrivals arrivals(spec, cluster.fabric().physical_gpus(), cluster.spec().seed);
  for (std::size_t entry = 0; entry < spec.mix.size(); ++entry) {
    if (const std::optional<JobSpec>& job = spec.profiles[entry].job)
      place_jobs(cluster, {.jobs = {*job}, .engine_at = {}}, warnings);
  }
}

void analyze_tenants(const Cluster& cluster, const TenantsSpec& spec, const Observer& observer,
                     Result& result, bool only_against_limit) {
  Sampling sampling(cluster, spec, observer);
  sampling.run(only_against_limit);
  result.tenants = summarize_tenancy(sampling, cluster.fabric().physical_gpus(), result.economics);
  result.warnings.add(sampling.moments.warnings());
  warn_of_queue(sampling.arrivals, sampling.history, result.warnings);
  const std::set<std::string> approximations = sampling.moments.approximations();
  result.run.approximations.assign(approximations.begin(), approximations.end());
  if (!sampling.every_moment && !sampling.timed.empty())
    result.run.approximations.emplace_back(
        "Between samples, a new job had the mean slowdown of sampled jobs like it.");
}

}  // namespace closim::inline tenants
