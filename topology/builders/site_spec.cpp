// The `sites` part of a scenario's `fabric`.
#include "topology/builders/fabric_spec.hpp"

#include "base/format.hpp"

namespace closim::inline builders {
namespace {

constexpr std::uint32_t most_sites = 64;

bool states_size(const Section& section) {
  return section.has("gpus") || section.has("hosts") || section.has("racks");
}

FabricSpec fabric_of(const SiteSpec& site, FabricSpec spec) {
  spec.sites.clear();
  // The fabric's levels keep their speeds under other NICs.
  for (Level& level : spec.levels) level.states_speed |= site.host && level.up > 0;
  spec.host = site.host.value_or(spec.host);
  spec.hardware = site.hardware.value_or(spec.hardware);
  spec.states_switch |= site.hardware.has_value();
  if (site.tiers || !site.levels.empty()) {
    spec.levels = site.levels;
    spec.tiers = site.tiers;
  }
  if (site.rails) spec.rails = site.rails;
  if (site.hosts) spec.size_at = site.size_at;
  return spec;
}

SiteSpec read_site(Section& section, const FabricSpec& fabric) {
  SiteSpec site;
  section.read(site);
  const std::vector<double> ratios = section.ratios("oversubscription");
  if (ratios.size() > 1 || ratios[0] < 1)
    section.fail("oversubscription", "a site has one ratio, of 1 or more; write one like 4 or \"4:1\"");
  site.oversubscription = ratios[0];
  site.size_at = section.where();
  site.ratio_at = section.where("oversubscription");
  if (section.has("host"))
    site.host = read_host(section.section_like("host", "host"), fabric.needs.ultra_ethernet);
  if (section.has("switch"))
    site.hardware = read_switch(section.section_like("switch", "switch"), fabric.hardware.protocol);
  if (section.has("border_switch"))
    site.border = read_switch(section.section_like("border_switch", "switch"), fabric.hardware.protocol);
  for (const auto& [key, own] : {std::pair("switch", site.hardware), {"border_switch", site.border}}) {
    if (own && own->protocol != fabric.hardware.protocol)
      section.fail(key, "one fabric is all Ethernet or all InfiniBand; choose a switch like fabric.switch");
  }
  FabricSpec own = fabric_of(site, fabric);
  if (section.has("levels")) {
    own.tiers = site.tiers;
    read_levels(section, own);
    site.levels = own.levels;
  }
  if (!states_size(section)) return site;
  read_size(section, own);
  site.hosts = own.hosts;
  site.size_at = own.size_at;
  return site;
}

void read_equal_sites(Section section, FabricSpec& spec) {
  section.refuse(
      {"gpus", "hosts", "racks", "host", "switch", "levels", "tiers", "rails"},
      "equal sites take the fabric's size, hardware and shape, and only a list of sites has its own");
  spec.sites.assign(section.count("count"), read_site(section, spec));
}

// A site that gives no distance or ratio has that of the first one that does.
void share_link_keys(std::vector<Section>& sections) {
  for (const std::string_view key : {"distance_km", "oversubscription"}) {
    const auto first = std::ranges::find_if(sections, [&](const Section& site) { return site.has(key); });
    if (first == sections.end() || !first->raw(key).is_scalar()) continue;
    const Value stated = first->raw(key);
    for (Section& section : sections) section.fill(key, stated);
  }
}

// The sites' own sizes must add up to any that the fabric states.
void add_up_sizes(Section& fabric, FabricSpec& spec) {
  std::uint64_t gpus = 0;
  std::uint64_t racks = 0;
  for (const SiteId id : spec.sites.ids()) {
    const std::uint32_t hosts = spec.sites[id].hosts.value_or(0);
    if (hosts == 0)
      throw InputError(
          spec.sites[id].size_at,
          "sites with sizes or hosts of their own each need a size; add 'gpus', 'hosts' or 'racks'");
    spec.hosts += hosts;
    gpus += std::uint64_t{hosts} * spec.host_in(id).gpus;
    racks += divide_up(hosts, spec.host_in(id).per_rack);
  }
  spec.size_at = fabric.where("sites");
  if (gpus > most_gpus) {
    fabric.fail("sites", fmt::format("the sites have {} GPUs; closim builds at most {}, so ask for fewer",
                                     format_count(gpus), format_count(most_gpus)));
  }
  for (const auto& [key, sum] : {std::pair("gpus", gpus), {"hosts", spec.hosts}, {"racks", racks}}) {
    if (fabric.has(key) && fabric.count(key) != sum)
      fabric.fail(key, fmt::format("the sites' own sizes add up to {} {}; remove '{}' here, or change theirs",
                                   format_count(sum), key, key));
  }
}

void read_listed_sites(Section& fabric, FabricSpec& spec) {
  std::vector<Section> sections = fabric.sections("sites");
  if (sections.size() < 2 || sections.size() > most_sites)
    fabric.fail("sites", fmt::format("the list has {}; give 2 to {}", format_count(sections.size(), "site"),
                                     most_sites));
  share_link_keys(sections);
  for (Section& section : sections) {
    section.refuse({"count"}, "each item of the list is one site");
    spec.sites.push_back(read_site(section, spec));
  }
  spec.lists_sites = true;
}

}  // namespace

const Schema& site_schema() {
  static const Schema schema{
      .name = "site",
      .shorthand = "count",
      .keys = {
          {"count", Type::count, "2",
           "The number of equal sites, among which the fabric's hosts are divided.", 1, most_sites},
          {"distance_km", &SiteSpec::distance_km, "1",
           "The length of the fiber to the other sites, in km. In a list of sites, the fiber between two "
           "is the longer of their distances.",
           0, 40'000},
          {"oversubscription", Type::ratios, "1",
           "A site's total NIC capacity divided by that of its links to other sites, in each direction. "
           "With 4, 2,048 NICs share 512 links of their speed."},
          section_key("border_switch", "",
                      "The switch that holds the links to other sites. The default is the site's own.",
                      switch_schema()),
          {"gpus", Type::count, "", "In a list of sites: this site's size in GPUs. Or give hosts or racks.",
           1, most_gpus},
          {"hosts", Type::count, "", "In a list of sites: this site's size in hosts.", 1, most_gpus},
          {"racks", Type::count, "", "In a list of sites: this site's size in racks of hosts.", 1, most_gpus},
          section_key("host", "", "In a list of sites: this site's host. The default is the fabric's.",
                      host_schema()),
          section_key("switch", "", "In a list of sites: this site's switch. The default is the fabric's.",
                      switch_schema()),
          section_key("levels", "",
                      "In a list of sites: the links of each of this site's tiers, from the leaves up. "
                      "The default is the fabric's.",
                      level_schema(), Type::sections),
          {"tiers", &SiteSpec::tiers, "",
           "In a list of sites: this site's tiers of switches, not counting the border switches. The "
           "default is the fabric's.",
           1, most_tiers},
          {"rails", &SiteSpec::rails, "",
           "In a list of sites: how many leaves a host's ports spread over in this site. The default is "
           "the fabric's.",
           1, 16384},
      }};
  return schema;
}

void read_sites(Section& fabric, FabricSpec& spec) {
  if (fabric.raw("sites").kind == Value::Kind::list) {
    read_listed_sites(fabric, spec);
  } else {
    read_equal_sites(fabric.section("sites"), spec);
  }
  if (std::ranges::any_of(spec.sites, [](const SiteSpec& site) { return site.hosts || site.host; })) {
    add_up_sizes(fabric, spec);
  } else {
    read_size(fabric, spec);
  }
  if (spec.sites.size() == 1) spec.sites.clear();
}

IdVector<SiteId, FabricSpec> site_fabrics(const FabricSpec& spec) {
  const std::vector<SiteHosts> hosts = spec.hosts_by_site();
  IdVector<SiteId, FabricSpec> fabrics;
  for (const SiteId id : spec.sites.ids()) {
    FabricSpec& own = fabrics.emplace_back(fabric_of(spec.sites[id], spec));
    own.hosts = hosts[id.value].count;
    if (own.hosts == 0)
      throw InputError(
          spec.size_at,
          fmt::format("{} cannot fill {} sites, which share no NVLink domain; enlarge the fabric, or "
                      "lower sites.count",
                      format_count(spec.hosts, "host"), spec.sites.size()));
    derive_levels(own);
  }
  return fabrics;
}

}  // namespace closim::inline builders
