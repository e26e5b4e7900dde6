#include "workloads/jobs/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/format.hpp"
#include "workloads/collectives/pair_limit.hpp"
#include "workloads/collectives/tuner.hpp"
#include "workloads/jobs/host_budget.hpp"
#include "workloads/jobs/site_budget.hpp"
#include "workloads/jobs/straddling.hpp"
#include "workloads/megatron/megatron_args.hpp"

namespace closim::inline jobs {
namespace {

const Names& kinds() {
  static const Names names = {"training", "collective", "traffic", "one_sided", "trace"};
  return names;
}

bool leaves_size_open(Section& job) {
  const std::string_view kind = job.one_of(kinds());
  Section work = job.section(kind);
  return work.is_open(kind == "training" ? "dp" : "ranks") && !work.has("file") &&
         (kind != "trace" || trace_takes_any_size(work));
}

TrainingSpec read_training_job(Section training, const GpuSpec& gpu, OfferedGpus offered,
                               Warnings& warnings) {
  const std::filesystem::path script = megatron::fill_from_megatron(training, warnings);
  TrainingSpec spec = read_training(training, gpu, offered);
  spec.script = script;
  const Model& model = spec.model;
  if (model.file_notes.empty()) return spec;
  warnings.add("model-config",
               fmt::format("In {}, {}. The model then has {}.", quote(model.file.filename().string()),
                           fmt::join(model.file_notes, "; "),
                           parameters_text(model.parameters(), model.active_parameters())),
               training.where("model"));
  return spec;
}

Work read_work(Section& job, const PlacementSpec& placement, const HostSpec& host,
               std::span<const std::uint32_t> by_site, TraceCache& traces, Warnings& warnings) {
  if (job.has("training")) {
    const auto domain = placement.chooses_segments() ? std::optional(placement.domain) : std::nullopt;
    return read_training_job(job.section("training"), host.gpu, {.by_site = by_site, .domain = domain},
                             warnings);
  }
  const std::uint32_t offered = std::max(std::accumulate(by_site.begin(), by_site.end(), 0U), 1U);
  if (job.has("collective"))
    return read_collective(job.section("collective"), offered, host.gpus * host.per_domain);
  if (job.has("one_sided")) return read_one_sided(job.section("one_sided"), offered);
  if (job.has("trace"))
    return read_trace(job.section("trace"), job.section("placement"), host, offered, traces, warnings);
  return read_traffic(job.section("traffic"), offered, warnings);
}

bool compete(const PlacementSpec& a, const PlacementSpec& b) {
  return a.slice == b.slice && (!a.site || !b.site || a.site == b.site);
}

std::string_view way_to_more_gpus(const std::string& slice, const SiteHosts& site) {
  return !slice.empty() ? "slice more GPUs"
         : site.listed  ? "give the fabric's file more GPU hosts"
                        : "raise fabric.gpus";
}

// A trace's groups may take turns, so only the largest counts.
void refuse_large_all_to_alls(const Workload& workload, const HostSpec& host, const Location& where) {
  std::vector<std::uint32_t> largest;
  for (const Grouping& grouping : workload.groupings) {
    largest.push_back(1);
    for (const std::vector<TpGroupId>& members : grouping.members)
      largest.back() = std::max(largest.back(), size32(members));
  }
  workload.for_each_collective([&](const Op& op) {
    const std::uint32_t members = largest[op.grouping];
    refuse_too_many_pairs(
        peers_at_once(op.collective, members, std::max(host.gpus * host.per_domain / workload.tp_size, 1U)) *
            members * workload.tp_size,
        where, "use fewer ranks");
  });
}

}  // namespace

std::uint32_t JobSpec::ranks() const {
  return std::visit([](const auto& spec) { return spec.ranks; }, work);
}

std::uint32_t JobSpec::steps() const {
  const auto* const training = std::get_if<TrainingSpec>(&work);
  return training != nullptr ? training->iterations : 1;
}

bool JobSpec::repeats() const {
  const auto* const traffic = std::get_if<TrafficSpec>(&work);
  return traffic != nullptr && traffic->repeat;
}

std::vector<std::filesystem::path> JobSpec::files() const {
  if (const auto* const traffic = std::get_if<TrafficSpec>(&work)) return {traffic->file};
  if (const auto* const training = std::get_if<TrainingSpec>(&work))
    return {training->model.file, training->script};
  if (const auto* const trace = std::get_if<TraceSpec>(&work)) return trace->trace->files;
  return {};
}

HostSpec JobSpec::host_as_seen(HostSpec host) const {
  if (placement.slice.empty()) return host;
  const MigFamily& family = *mig_family(host.gpu);
  host.gpu =
      family.share_of(host.gpu, *std::ranges::find(family.profiles, placement.slice, &MigProfile::name));
  host.per_domain = 1;
  return host;
}

std::string_view JobSpec::kind() const { return kinds()[work.index()]; }

const Schema& job_schema() {
  static const Schema schema{
      .name = "job",
      .keys = {
          {"name", Type::text, "", "A label for reports. The default is job0, job1 and so on."},
          {"start", Type::time, "0", "When the job starts."},
          section_key("training", "",
                      "A job that trains a language model (a transformer) for one or more steps.",
                      training_schema()),
          section_key(
              "collective", "",
              "A job of one collective: an exchange among a whole group of GPUs, such as an all-reduce.",
              collective_schema()),
          section_key("traffic", "", "A job of independent messages, from a pattern or a file.",
                      traffic_schema()),
          section_key(
              "one_sided", "",
              "A job of MPI remote reads (gets) or writes (puts) between neighboring ranks (processes).",
              one_sided_schema()),
          section_key("trace", "", "A job that replays a recorded run, from a Chakra, GOAL or AICB trace.",
                      trace_schema()),
          section_key("placement", "packed",
                      "Which GPUs the job gets: packed, random, fragmented or a mapping.",
                      placement_schema()),
      }};
  return schema;
}

std::vector<JobSpec> read_jobs(std::vector<Section> sections, std::span<const SiteHosts> sites,
                               const MigPlan& mig, std::uint32_t spare_hosts, TraceCache& traces,
                               Warnings& warnings) {
  std::vector<JobSpec> jobs(sections.size());
  std::vector<std::size_t> order(sections.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const bool is_open = leaves_size_open(sections[i]);
    jobs[i].placement = read_placement(sections[i].section("placement"), sites, mig, warnings);
    jobs[i].fills_fabric = is_open && jobs[i].placement.hosts.empty();
  }
  const auto first_unnamed = std::stable_partition(
      order.begin(), order.end(), [&](std::size_t i) { return !jobs[i].placement.hosts.empty(); });
  const auto first_open =
      std::stable_partition(first_unnamed, order.end(), [&](std::size_t i) { return !jobs[i].fills_fabric; });
  std::map<std::string, std::uint32_t> all = mig.totals();
  all[""] = count_gpus(sites) - mig.sliced_gpus();
  std::map<std::string, std::uint32_t> free = all;
  std::uint32_t free_hosts = 0;
  for (const SiteHosts& site : sites) free_hosts += site.count;
  free_hosts -= std::min(free_hosts, spare_hosts);
  const std::uint32_t spare_gpus = std::min(spare_hosts * sites.back().host.gpus, all[""]);
  HostBudget by_host(sites, all[""] - spare_gpus);
  SiteBudget by_site(sites);
  const auto read_job = [&](std::vector<std::size_t>::iterator next) {
    Section& section = sections[*next];
    JobSpec& job = jobs[*next];
    const std::string& slice = job.placement.slice;
    const std::uint32_t gpus = all[slice];
    std::uint32_t& free_gpus = free[slice];
    section.fill("name", fmt::format("job{}", *next));
    job.name = section.text("name");
    job.start = section.time("start");
    const auto sharers = static_cast<std::uint32_t>(
        next < first_open ? 1 : std::count_if(next, order.end(), [&](std::size_t i) {
          return compete(jobs[i].placement, job.placement);
        }));
    const std::uint32_t offered = std::min(
        {by_site.free_for(job.placement, free_gpus - std::min(free_gpus, slice.empty() ? spare_gpus : 0)) /
             sharers,
         free_hosts * job.placement.gpus_per_host, by_host.offer(job.placement, sharers)});
    const HostSpec host = by_site.host_for(job.placement);
    job.work = read_work(section, job.placement, host, by_site.offer(job.placement, std::max(offered, 1U)),
                         traces, warnings);
    if (sites.size() > 1) job.placement.together = replica_ranks(job);
    if (job.ranks() > free_gpus) {
      const std::string others =
          free_gpus < gpus ? fmt::format(", of which other jobs leave {}", format_count(free_gpus)) : "";
      section.fail(
          section.one_of(kinds()),
          fmt::format("job {} needs {}, but the fabric has {}{}; shrink the job or {}", quote(job.name),
                      format_count(job.ranks(), slice.empty() ? "GPU" : slice + " slice"), format_count(gpus),
                      others, way_to_more_gpus(slice, sites.front())));
    }
    free_gpus -= job.ranks();
    by_site.take(job.placement, job.ranks());
    by_host.take(job.placement, job.ranks());
    if (slice.empty() && job.placement.gpus_per_host == host.gpus)
      free_hosts -= std::min(free_hosts, job.ranks() / host.gpus);
  };
  Problems problems;
  for (auto next = order.begin(); next != order.end(); ++next) problems.attempt([&] { read_job(next); });
  problems.raise();
  return jobs;
}

Workload build_workload(const JobSpec& job, const JobContext& context) {
  Workload workload = std::visit([&](const auto& spec) { return build_workload(spec, context); }, job.work);
  refuse_large_all_to_alls(workload, context.host, job.placement.where);

  warn_of_split_replicas(job, context);
  if (context.tunes) tune(workload, context);
  bool has_collectives = false;
  workload.for_each_collective([&](const Op&) { has_collectives = true; });
  if (!job.placement.slice.empty() && has_collectives) {
    context.warnings.add(
        "nccl-on-mig",
        fmt::format("NCCL does not support MIG, so the collectives of job {} over slices are a what-if.",
                    quote(job.name)),
        job.placement.where);
  }
  return workload;
}

}  // namespace closim::inline jobs
