#include "workloads/placement/allocator.hpp"

#include "base/format.hpp"
#include "base/hash.hpp"

namespace closim::inline placement {
namespace {

// Takes runs of `length` GPUs, each from one site or domain, in the order in which they fill up.
template <class PlaceOf>
std::vector<GpuId> runs_within(const std::vector<GpuId>& gpus, std::uint32_t length, PlaceOf place_of) {
  std::vector<GpuId> runs;
  std::unordered_map<std::uint32_t, std::vector<GpuId>> open;
  for (const GpuId gpu : gpus) {
    std::vector<GpuId>& run = open[place_of(gpu).value];
    run.push_back(gpu);
    if (run.size() < length) continue;
    runs.insert(runs.end(), run.begin(), run.end());
    run.clear();
  }
  return runs;
}

// Calls visit(host) in the order that the strategy takes them, until it returns false. Packing starts at
// `first`.
template <class Visit>
void visit_hosts(std::uint32_t first, std::uint32_t hosts, const PlacementSpec& spec, std::uint64_t seed,
                 const Visit& visit) {
  const auto visit_run = [&](std::uint32_t from, std::uint32_t to) {
    while (from < std::min(to, hosts) && visit(from)) ++from;
    return from >= std::min(to, hosts);
  };
  if (spec.strategy == Strategy::packed) {
    visit_run(first, hosts);
    return;
  }
  for (const std::uint32_t run : Random(seed).permutation(divide_up(hosts, spec.fragment))) {
    if (!visit_run(run * spec.fragment, (run + 1) * spec.fragment)) return;
  }
}

// Gathers each domain's hosts where its first one stands. Domains with `wanted` GPUs to give come first.
template <class DomainOf, class Share>
void gather_by_domain(std::vector<std::uint32_t>& order, std::uint32_t wanted, DomainOf domain_of,
                      Share share) {
  struct Domain {
    std::uint32_t first_place = ~0U;
    std::uint32_t room = 0;
  };
  std::unordered_map<std::uint32_t, Domain> domains;
  for (std::uint32_t place = 0; place < order.size(); ++place) {
    Domain& domain = domains[domain_of(order[place])];
    domain = {std::min(domain.first_place, place), domain.room + share(order[place])};
  }
  std::ranges::stable_sort(order, {}, [&](std::uint32_t host) {
    const Domain& domain = domains[domain_of(host)];
    return std::pair(domain.room < wanted, domain.first_place);
  });
}

[[noreturn]] void refuse_too_few(const PlacementSpec& spec, std::uint32_t ranks, std::uint32_t per_domain,
                                 std::uint32_t free) {
  const std::string limit = spec.gpus_per_domain ? fmt::format("{} in each NVLink domain", per_domain)
                                                 : fmt::format("{} a host", spec.gpus_per_host);
  const std::string place = !spec.hosts.empty() ? " on its 'hosts'" : spec.site ? " in its site" : "";
  const std::string fix = !spec.hosts.empty()
                              ? "name more hosts, or shrink the job"
                              : fmt::format("raise {} or enlarge the fabric",
                                            spec.gpus_per_domain ? "gpus_per_domain" : "gpus_per_host");
  throw InputError(spec.where,
                   fmt::format("the job needs {}, but at {} only {} are free{}; {}",
                               format_count(ranks, "GPU"), limit, format_count(free), place, fix));
}

}  // namespace

bool keeps_segments(const Fabric& fabric, std::span<const GpuId> gpus, std::uint32_t segment) {
  for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
    if (fabric.gpus()[gpus[rank]].domain != fabric.gpus()[gpus[rank - rank % segment]].domain) return false;
  }
  return true;
}

Allocator::Allocator(const Fabric& fabric, const GpuPools& pools) : fabric_(fabric) {
  for (const auto& [profile, gpus] : pools) {
    FreeGpus& free = free_[profile];
    free.gpus = gpus;
    free.by_host.resize(fabric.hosts().size());
    for (GpuId& gpu : free.gpus) {
      std::span<GpuId>& run = free.by_host[fabric.gpus()[gpu].host.value];
      run = {run.empty() ? &gpu : run.data(), run.size() + 1};
    }
  }
}

// Hosts with room for a full share come first, so that an earlier job's leftovers do not split a
// tensor-parallel group.
std::vector<std::uint32_t> Allocator::choose_hosts(FreeGpus& free, std::uint32_t ranks,
                                                   const PlacementSpec& spec, std::uint64_t seed,
                                                   bool wants_all) const {
  const std::uint32_t hosts = size32(free.by_host);
  const std::uint32_t full_share = std::min(spec.gpus_per_host, ranks);
  std::vector<std::uint32_t> order;
  std::uint32_t found = 0;
  const auto take_hosts_with = [&](std::uint32_t least, std::uint32_t below) {
    std::uint32_t& first = free.first_host_with[least];
    while (first < hosts && free.by_host[first].size() < least) ++first;
    visit_hosts(first, hosts, spec, seed, [&](std::uint32_t host) {
      const SiteId site = fabric_.hosts()[HostId{host}].site;
      if (const std::uint32_t room = size32(free.by_host[host]);
          room >= least && room < below && site == spec.site.value_or(site) && spec.allows(host)) {
        order.push_back(host);
        found += std::min(room, spec.gpus_per_host);
      }
      return found < ranks || wants_all;
    });
  };
  take_hosts_with(full_share, ~0U);
  if (found < ranks || wants_all) take_hosts_with(1, full_share);
  return order;
}

// As Slurm's topology/block does, packing prefers a rack that holds the whole job, or else whole racks.
bool Allocator::prefers_whole_domains(const PlacementSpec& spec) const {
  return (spec.short_domains || (left_gaps_ && spec.domain.is_rack && spec.slice.empty())) &&
         !spec.gpus_per_domain && spec.strategy == Strategy::packed;
}

std::vector<GpuId> Allocator::list_free(std::uint32_t ranks, const PlacementSpec& spec, std::uint64_t seed,
                                        bool wants_all) {
  const std::vector<std::span<GpuId>>& free = free_.at(spec.slice).by_host;
  std::vector<std::uint32_t> order = choose_hosts(free_.at(spec.slice), ranks, spec, seed, wants_all);
  const auto share = [&](std::uint32_t host) { return std::min(spec.gpus_per_host, size32(free[host])); };
  const auto domain_of = [&](std::uint32_t host) { return fabric_.gpus()[free[host].front()].domain.value; };
  const std::uint32_t per_domain = std::min(spec.gpus_per_domain.value_or(ranks), ranks);
  if (spec.gpus_per_domain) gather_by_domain(order, per_domain, domain_of, share);
  if (prefers_whole_domains(spec))
    gather_by_domain(order, std::min(spec.domain.gpus, ranks), domain_of, share);

  std::vector<GpuId> gpus;
  std::unordered_map<std::uint32_t, std::uint32_t> taken;  // by domain
  for (const std::uint32_t host : order) {
    std::uint32_t& in_domain = taken[domain_of(host)];
    const std::uint32_t count = std::min(share(host), per_domain - in_domain);
    std::ranges::copy(free[host].first(count), std::back_inserter(gpus));
    in_domain += count;
  }
  if (gpus.size() < ranks) refuse_too_few(spec, ranks, per_domain, size32(gpus));
  return gpus;
}

std::vector<GpuId> Allocator::take(std::uint32_t ranks, const PlacementSpec& spec, std::uint64_t seed,
                                   std::span<const std::uint32_t> segments) {
  const auto in_sites = [&](std::vector<GpuId> gpus) {
    std::vector<GpuId> runs =
        runs_within(gpus, spec.together, [this](GpuId gpu) { return fabric_.site_of(gpu); });
    if (runs.size() >= ranks) gpus = std::move(runs);
    gpus.resize(ranks);
    return gpus;
  };
  std::vector<GpuId> gpus = in_sites(
      list_free(ranks, spec, seed, spec.gpus_per_domain || prefers_whole_domains(spec) || spec.together > 1));
  for (const std::uint32_t segment : segments) {
    if (keeps_segments(fabric_, gpus, segment)) break;
    std::vector<GpuId> runs = runs_within(list_free(ranks, spec, seed, true), segment,
                                          [this](GpuId gpu) { return fabric_.gpus()[gpu].domain; });
    if (runs.size() < ranks) continue;
    gpus = in_sites(std::move(runs));
    left_gaps_ = true;
    break;
  }
  std::vector<std::span<GpuId>>& free = free_.at(spec.slice).by_host;
  for (const GpuId gpu : gpus) {
    std::span<GpuId>& left = free[fabric_.gpus()[gpu].host.value];
    CLOSIM_ASSERT(!left.empty());
    left = left.subspan(1);
  }
  return gpus;
}

void Allocator::release(std::span<const GpuId> gpus, const std::string& slice) {
  FreeGpus& free = free_.at(slice);
  free.first_host_with.clear();
  for (const GpuId gpu : gpus) {
    std::span<GpuId>& left = free.by_host[fabric_.gpus()[gpu].host.value];
    CLOSIM_ASSERT(left.data() > free.gpus.data() && !std::ranges::binary_search(left, gpu));
    left = {left.data() - 1, left.size() + 1};
    left.front() = gpu;
    std::ranges::sort(left);
  }
}

}  // namespace closim::inline placement
