#include "sim/operations/spares.hpp"

#include "base/format.hpp"

namespace closim::inline operations {
namespace {

DomainId domain_of(const Fabric& fabric, HostId host) {
  return fabric.gpus()[fabric.hosts()[host].gpus.first].domain;
}

// The blocks of consecutive ranks that should share a domain, the largest first. The last is never split.
std::vector<std::uint32_t> block_sizes(const JobSpec& job) {
  const std::uint32_t tensor =
      job.trains() ? std::lcm(job.work->tensor_ranks, job.placement.gpus_per_host) : 1;
  if (job.placement.gpus_per_domain.value_or(0) > tensor) return {*job.placement.gpus_per_domain, tensor};
  return {tensor};
}

}  // namespace

SparePool find_spares(const Fabric& fabric, const FabricUse& use, const RunSpec& jobs,
                      const OperationsSpec& spec) {
  SparePool pool;
  if (!spec.spare_hosts) return pool;
  if (*spec.spare_hosts > 0 &&
      std::ranges::any_of(jobs.jobs, [](const JobSpec& job) { return !job.placement.slice.empty(); }))
    throw InputError(spec.spares_at,
                     "a job on MIG slices cannot move to a spare host; set 'spares' to unlimited or 0");
  std::set<DomainId> used;
  for (const JobHost& host : use.job_hosts) used.insert(domain_of(fabric, host.home));
  std::uint32_t others = 0;
  for (const HostId host : fabric.hosts().ids()) {
    const bool is_other = !used.contains(domain_of(fabric, host));
    if (!use.on_host[host].empty() || (is_other && others >= *spec.spare_hosts)) continue;
    if (is_other) ++others;
    pool.hosts[domain_of(fabric, host)].push_back(host);
    ++pool.count;
  }
  if (pool.count < *spec.spare_hosts)
    throw InputError(spec.spares_at,
                     fmt::format("'spares' asks for {} on the fabric, and the jobs leave {} idle; enlarge "
                                 "the fabric, shrink the jobs, or set 'spares' to unlimited",
                                 format_count(*spec.spare_hosts, "host"), format_count(pool.count)));
  return pool;
}

Spares::Spares(const Fabric& fabric, const FabricUse& use, const RunSpec& jobs, const SparePool& pool,
               const FabricState& state)
    : fabric_(fabric),
      use_(use),
      spec_(jobs),
      pool_(pool),
      state_(state),
      jobs_(use.gpus.size()),
      borrower_(fabric.hosts().size()) {}

HostId Spares::place_of(JobHostId id) const {
  const auto found = state_of(id).stand_ins.find(id);
  return found != state_of(id).stand_ins.end() ? found->second.spare : use_.job_hosts[id].home;
}

// A rank keeps its GPU's number within the host, and so its rail.
GpuId Spares::gpu_on(HostId host, const JobHost& own, std::uint32_t rank) const {
  return fabric_.hosts()[host].gpus.first +
         (use_.gpus[own.job][rank].value - fabric_.hosts()[own.home].gpus.first.value);
}

bool Spares::can_use(JobHostId id, HostId host) const {
  const JobHost& own = use_.job_hosts[id];
  const int tier = use_.top_tier[own.job];
  return state_.is_up(host) && std::ranges::all_of(own.ranks, [&](std::uint32_t rank) {
           return state_.reaches(gpu_on(host, own, rank), tier);
         });
}

std::vector<JobHostId> Spares::users_of(HostId host) const {
  if (borrower_[host].valid()) return {borrower_[host]};
  std::vector<JobHostId> users = use_.on_host[host];
  std::erase_if(users, [&](JobHostId id) { return place_of(id) != host; });
  return users;
}

std::vector<JobHostId> Spares::newly_unusable(std::span<const HostId> hosts) const {
  std::vector<JobHostId> found;
  for (const HostId host : hosts) {
    for (const JobHostId id : users_of(host)) {
      if (!state_of(id).unusable.contains(id) && !can_use(id, host)) found.push_back(id);
    }
  }
  return found;
}

void Spares::update(std::span<const HostId> hosts) {
  for (const HostId host : hosts) {
    for (const JobHostId id : users_of(host)) {
      std::set<JobHostId>& unusable = jobs_[use_.job_hosts[id].job].unusable;
      if (can_use(id, host)) {
        unusable.erase(id);
      } else {
        unusable.insert(id);
      }
    }
  }
}

std::vector<GpuId> Spares::gpus_of(JobId job) const {
  std::vector<GpuId> gpus = use_.gpus[job];
  for (const auto& [id, stand_in] : jobs_[job].stand_ins) {
    for (const std::uint32_t rank : use_.job_hosts[id].ranks)
      gpus[rank] = gpu_on(stand_in.spare, use_.job_hosts[id], rank);
  }
  return gpus;
}

// Those of the block's hosts whose homes are in this one's domain.
std::vector<JobHostId> Spares::block_of(JobHostId id, std::uint32_t together) const {
  const JobHost& own = use_.job_hosts[id];
  const std::vector<GpuId>& gpus = use_.gpus[own.job];
  std::vector<JobHostId> block;
  const std::uint32_t first = own.ranks.front() / together * together;
  for (std::uint32_t rank = first; rank < std::min(first + together, size32(gpus)); ++rank) {
    const HostId host = fabric_.gpus()[gpus[rank]].host;
    if (domain_of(fabric_, host) != domain_of(fabric_, own.home)) continue;
    const JobHostId member = *std::ranges::find(use_.on_host[host], own.job,
                                                [&](JobHostId other) { return use_.job_hosts[other].job; });
    if (std::ranges::count(block, member) == 0) block.push_back(member);
  }
  return block;
}

// One for each host of the block, or none at all.
std::vector<HostId> Spares::free_spares(const std::vector<HostId>& spares,
                                        std::span<const JobHostId> block) const {
  std::vector<HostId> found;
  for (const HostId spare : spares) {
    const JobHost& own = use_.job_hosts[block[found.size()]];
    const Host& host = fabric_.hosts()[spare];
    if (borrower_[spare].valid() || host.gpus.size() != fabric_.hosts()[own.home].gpus.size() ||
        host.site != spec_.jobs[own.job.value].placement.site.value_or(host.site) ||
        !can_use(block[found.size()], spare))
      continue;
    found.push_back(spare);
    if (found.size() == block.size()) return found;
  }
  return {};
}

// Domains are numbered along the fabric, so the search goes outward from the block's own.
std::vector<HostId> Spares::nearest_spares(std::span<const JobHostId> block) const {
  const DomainId own = domain_of(fabric_, use_.job_hosts[block.front()].home);
  auto above = pool_.hosts.lower_bound(own);
  auto below = std::make_reverse_iterator(above);
  while (above != pool_.hosts.end() || below != pool_.hosts.rend()) {
    const bool up =
        below == pool_.hosts.rend() ||
        (above != pool_.hosts.end() && above->first.value - own.value <= own.value - below->first.value);
    const std::vector<HostId>& spares = up ? above->second : below->second;
    if (up) {
      ++above;
    } else {
      ++below;
    }
    if (spares.size() < block.size()) continue;
    if (std::vector<HostId> found = free_spares(spares, block); !found.empty()) return found;
  }
  return {};
}

bool Spares::replace(JobHostId id) {
  const JobId job = use_.job_hosts[id].job;
  if (const auto own = pool_.hosts.find(domain_of(fabric_, place_of(id))); own != pool_.hosts.end()) {
    if (const std::vector<HostId> found = free_spares(own->second, {&id, 1}); !found.empty()) {
      const auto earlier = jobs_[job].stand_ins.find(id);
      move(id, found[0], earlier != jobs_[job].stand_ins.end() ? earlier->second.together : 1);
      return true;
    }
  }
  return std::ranges::any_of(block_sizes(spec_.jobs[job.value]), [&](std::uint32_t together) {
    const std::vector<JobHostId> block = block_of(id, together);
    const std::vector<HostId> found = nearest_spares(block);
    for (std::size_t i = 0; i < found.size(); ++i) move(block[i], found[i], together);
    return !found.empty();
  });
}

bool Spares::replace_hosts(JobId job) {
  const auto is_home_usable = [&](JobHostId id) { return can_use(id, use_.job_hosts[id].home); };
  std::vector<JobHostId> returning;
  for (const auto& [id, stand_in] : jobs_[job].stand_ins) {
    if (is_home_usable(id) && std::ranges::all_of(block_of(id, stand_in.together), is_home_usable))
      returning.push_back(id);
  }
  for (const JobHostId id : returning) move(id, use_.job_hosts[id].home, 1);
  const std::set<JobHostId>& unusable = jobs_[job].unusable;
  while (!unusable.empty() && replace(*unusable.begin())) continue;
  return unusable.empty();
}

void Spares::move(JobHostId id, HostId host, std::uint32_t together) {
  const JobHost& own = use_.job_hosts[id];
  JobState& job = jobs_[own.job];
  const HostId left = place_of(id);
  CLOSIM_ASSERT(host == own.home || !borrower_[host].valid());
  log_operations("job {} moves its ranks from host {} to host {}", own.job.value, left.value, host.value);
  if (left != own.home) {
    borrower_[left] = {};
    identity_ ^= hash(hash(1, id.value), left.value);
    job.stand_ins.erase(id);
  }
  if (host != own.home) {
    borrower_[host] = id;
    identity_ ^= hash(hash(1, id.value), host.value);
    job.stand_ins[id] = {host, together};
  }
  if (domain_of(fabric_, left) != domain_of(fabric_, own.home)) --hosts_moved_;
  if (domain_of(fabric_, host) != domain_of(fabric_, own.home)) ++hosts_moved_;
  job.unusable.erase(id);
}

}  // namespace closim::inline operations
