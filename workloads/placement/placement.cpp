#include "workloads/placement/placement.hpp"

#include "base/format.hpp"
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

}  // namespace

const Schema& placement_schema() {
  static const Schema schema{
      .name = "placement",
      .shorthand = "strategy",
      .keys = {
          choice_key("strategy", "packed",
                     "How the job's hosts are chosen: in order (packed), in a random order (random), or "
                     "in runs of neighbors, with the runs in a random order (fragmented).",
                     {"packed", "random", "fragmented"}),
          {"fragment", Type::count, "8", "For fragmented: how many neighboring hosts each run has.", 1},
          {"gpus_per_host", Type::count, "",
           "How many GPUs, or MIG slices of GPUs, the job takes on each host. The default is all.", 1, 8192},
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
          hosts_key("hosts",
                    "The only hosts that the job may take. A generated fabric's are host0, host1 and so on."),
          {"slice", Type::text, "",
           "A Multi-Instance GPU (MIG) profile, such as 1g.10gb. Each of the job's processes then gets "
           "one such slice in place of a whole GPU."},
      }};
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

}  // namespace closim::inline placement
