// Makes room for `operations.spares`: beside the jobs if the fabric can grow, and otherwise at their cost.
#include "sim/scenario/scenario.hpp"

#include "base/format.hpp"

namespace closim::inline scenario {
namespace {

std::uint32_t hosts_of(const std::vector<JobSpec>& jobs) {
  std::uint32_t hosts = 0;
  for (const JobSpec& job : jobs) hosts += divide_up(job.ranks(), job.placement.gpus_per_host);
  return hosts;
}

std::uint32_t ranks_of(const std::vector<JobSpec>& jobs) {
  std::uint32_t ranks = 0;
  for (const JobSpec& job : jobs) ranks += job.ranks();
  return ranks;
}

bool can_grow(const Scenario& scenario, std::uint32_t hosts) {
  FabricSpec fabric = scenario.fabric;
  if (fabric.inventory || fabric.pods > 0 || fabric.lists_sites || scenario.mig.sliced_gpus() > 0)
    return false;
  fabric.hosts += hosts;
  return fabric.gpus() <= most_gpus &&
         (fabric.sites.empty() ? try_clos(fabric).has_value() : try_campus(fabric).has_value());
}

void shrink_jobs(Scenario& scenario, std::uint32_t spares, std::uint32_t whole_ranks, const JobReader& read) {
  const Location& where = scenario.operations.value().spares_at;
  if (!Problems().attempt([&] { read(spares, true); }))
    throw InputError(
        where, fmt::format("this fabric cannot grow, and the jobs do not fit beside {}; enlarge the fabric, "
                           "state a smaller job, or set 'spares' to unlimited",
                           format_count(spares, "spare host")));
  scenario.jobs = read(spares, false);
  const std::uint32_t ranks = ranks_of(scenario.jobs);
  if (ranks == whole_ranks) return;
  scenario.warnings.add(
      "spares-shrink-jobs",
      fmt::format("{} of the {} stand idle, since this fabric cannot grow to hold {}, and the jobs shrink "
                  "instead. Enlarge the fabric, or set 'spares' to unlimited.",
                  format_count(scenario.fabric.gpus() - ranks), format_count(scenario.fabric.gpus(), "GPU"),
                  format_count(spares, "spare host")),
      where);
}

}  // namespace

void read_jobs_beside_spares(Scenario& scenario, const JobReader& read) {
  const std::uint32_t spares = scenario.operations ? scenario.operations->spare_hosts.value_or(0) : 0;
  std::vector<JobSpec> whole;
  // A fabric may have been sized with its spares, so that a job's batch suits only the rest of it.
  if (spares == 0 || !Problems().attempt([&] { whole = read(0, true); }) || whole.empty()) {
    scenario.jobs = read(spares, false);
    return;
  }
  const std::uint32_t wanted = std::min(hosts_of(whole), scenario.fabric.hosts) + spares;
  const std::uint32_t missing = wanted - std::min(wanted, scenario.fabric.hosts);
  if (missing > 0 && !can_grow(scenario, missing))
    return shrink_jobs(scenario, spares, ranks_of(whole), read);
  scenario.jobs = read(0, false);
  scenario.fabric.hosts += missing;
  scenario.operations.value().added_hosts = missing;
  scenario.derive();
}

}  // namespace closim::inline scenario
