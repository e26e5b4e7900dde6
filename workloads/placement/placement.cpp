#include "workloads/placement/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "topology/import/host_selection.hpp"

namespace closim::inline placement {
namespace {

std::uint32_t read_within_domain(Section& placement, std::string_view key, const PlacementSpec& spec,
                                 const HostSpec& host) {
  if (!spec.slice.empty()) placement.refuse({key}, "slices have no NVLink");
  const std::uint32_t count = placement.count(key);
  if (count > spec.domain.gpus) {
    const std::string hosts = host.per_domain > 1 ? format_count(host.per_domain, "host")
                                                  : "one host, not a rack as with gb300-nvl72";
    placement.fail(key, fmt::format("an NVLink domain ({}) gives the job only {}; ask for that many or fewer",
                                    hosts, format_count(spec.domain.gpus, "GPU")));
  }
  return count;
}

std::optional<SiteId> read_site(Section& placement, std::uint32_t sites) {
  if (!placement.has("site")) return std::nullopt;
  if (placement.count("site") >= sites)
    placement.fail("site",
                   fmt::format("the fabric has {}, numbered from 0; give at most {}, or add fabric.sites",
                               format_count(sites, "site"), sites - 1));
  return SiteId{placement.count("site")};
}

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

const Schema& placement_schema() {
  static const Schema schema{
      .name = "placement",
      .keys =
          {
              choice_key("strategy", "packed",
                         "How the job's hosts are chosen: in order (packed), in a random order (random), or "
                         "in runs of neighbors, with the runs in a random order (fragmented).",
                         {"packed", "random", "fragmented"}),
              {"fragment", Type::count, "8", "For fragmented: how many neighboring hosts each run has.", 1},
              {"gpus_per_host", Type::count, "",
               "How many GPUs, or MIG slices of GPUs, the job takes on each host. The default is all.", 1,
               8192},
              {"gpus_per_domain", Type::count, "",
               "GPUs that the job takes, as consecutive ranks, in each NVLink domain (the host or rack that "
               "NVLink joins). The default is as many as whole segments fill.",
               1, 1e6},
              {"segment", Type::count_or_auto, "auto",
               "How many consecutive ranks stay in one NVLink domain whenever there is room, as with Slurm's "
               "--segment. With auto it is an expert group, or else a tensor group. With 1, groups may "
               "straddle domains.",
               1, 1e6},
              {"site", Type::count, "",
               "Keeps the job in this one of the fabric's sites, counted from 0. The default is any."},
              hosts_key(
                  "hosts",
                  "The only hosts that the job may take. A generated fabric's are host0, host1 and so on."),
              {"slice", Type::text, "",
               "A Multi-Instance GPU (MIG) profile, such as 1g.10gb. Each of the job's processes then gets "
               "one such slice in place of a whole GPU."},
          },
      .shorthand = "strategy"};
  return schema;
}

PlacementSpec read_placement(Section placement, std::span<const SiteHosts> sites, const MigPlan& mig,
                             Warnings& warnings) {
  const HostSelection named = placement.has("hosts")
                                  ? select_hosts(placement, "hosts", host_names(sites), "GPU host", warnings)
                                  : HostSelection();
  const std::optional<SiteId> site = read_site(placement, size32(sites));
  if (site) sites = sites.subspan(site->value, 1);
  std::uint32_t host_gpus =
      std::ranges::max_element(sites, {}, [](const SiteHosts& each) { return each.host.gpus; })->host.gpus;
  std::string slice;
  if (placement.has("slice")) {
    const std::map<std::string, std::uint32_t> totals = mig.totals();
    Names names;
    for (const auto& [name, count] : totals) names.push_back(name);
    const auto index = find_name(placement.text("slice"), names);
    if (!index)
      placement.fail(
          "slice", fmt::format("no GPU has a slice {}; add it under 'mig'{}", quote(placement.text("slice")),
                               names.empty() ? "" : ", or use " + prose_list(names)));
    slice = names[*index];
    host_gpus *= mig.family->compute;
  }
  placement.fill("gpus_per_host", std::to_string(host_gpus));
  PlacementSpec spec{placement.choice<Strategy>("strategy"), placement.count("gpus_per_host"),
                     placement.where()};
  spec.slice = slice;
  spec.site = site;
  spec.hosts = named.hosts();
  spec.hosts_file = named.file;
  spec.short_domains = slice.empty() && sites.front().has_short_domains();
  if (spec.strategy == Strategy::fragmented) {
    spec.fragment = placement.count("fragment");
  } else if (placement.has("fragment")) {
    placement.fail("fragment", "only strategy fragmented has fragments; use that, or remove the key");
  }
  if (spec.gpus_per_host > host_gpus) {
    placement.fail("gpus_per_host", fmt::format("a host has only {}; ask for that many or fewer",
                                                format_count(host_gpus, "GPU")));
  }
  const auto domain_gpus = [](const SiteHosts& each) { return each.host.gpus * each.host.per_domain; };
  const HostSpec& widest = std::ranges::max_element(sites, {}, domain_gpus)->host;
  spec.domain = {.gpus = std::min(spec.gpus_per_host, widest.gpus) * widest.per_domain,
                 .is_rack = widest.per_domain > 1};
  if (placement.has("gpus_per_domain"))
    spec.gpus_per_domain = read_within_domain(placement, "gpus_per_domain", spec, widest);
  if (placement.count_or_auto("segment"))
    spec.segment = read_within_domain(placement, "segment", spec, widest);
  return spec;
}

bool keeps_segments(const Fabric& fabric, std::span<const GpuId> gpus, std::uint32_t segment) {
  for (std::size_t rank = 0; rank < gpus.size(); ++rank) {
    if (fabric.gpus()[gpus[rank]].domain != fabric.gpus()[gpus[rank - rank % segment]].domain) return false;
  }
  return true;
}

Placer::Placer(const Fabric& fabric, const GpuPools& pools) : fabric_(fabric) {
  for (const auto& [profile, gpus] : pools) {
    auto& by_host = free_[profile].by_host;
    by_host.resize(fabric.hosts().size());
    for (const GpuId& gpu : gpus) {
      std::span<const GpuId>& run = by_host[fabric.gpus()[gpu].host.value];
      run = {run.empty() ? &gpu : run.data(), run.size() + 1};
    }
  }
}

// Hosts with room for a full share come first, so that an earlier job's leftovers do not split a
// tensor-parallel group.
std::vector<std::uint32_t> Placer::choose_hosts(FreeGpus& free, std::uint32_t ranks,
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
bool Placer::prefers_whole_domains(const PlacementSpec& spec) const {
  return (spec.short_domains || (left_gaps_ && spec.domain.is_rack && spec.slice.empty())) &&
         !spec.gpus_per_domain && spec.strategy == Strategy::packed;
}

std::vector<GpuId> Placer::list_free(std::uint32_t ranks, const PlacementSpec& spec, std::uint64_t seed,
                                     bool wants_all) {
  const std::vector<std::span<const GpuId>>& free = free_.at(spec.slice).by_host;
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

std::vector<GpuId> Placer::place(std::uint32_t ranks, const PlacementSpec& spec, std::uint64_t seed,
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
  std::vector<std::span<const GpuId>>& free = free_.at(spec.slice).by_host;
  for (const GpuId gpu : gpus) {
    std::span<const GpuId>& left = free[fabric_.gpus()[gpu].host.value];
    left = left.subspan(1);
  }
  return gpus;
}

}  // namespace closim::inline placement
