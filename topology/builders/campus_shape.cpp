#include "topology/builders/campus_shape.hpp"

#include "base/format.hpp"

namespace closim::inline builders {
namespace {

// Border switches that divide the links evenly are worth this many times the fewest.
constexpr double most_spare_borders = 1.25;

[[noreturn]] void refuse_ratio(const SiteSpec& site, const std::string& problem) {
  throw InputError(site.ratio_at,
                   problem + "; raise the sites' 'oversubscription', or choose larger switches");
}

// The site's Clos, with the fewest uplinks on each top switch that make `links` in all.
ClosShape shape_with_uplinks(FabricSpec& spec, const SiteSpec& site, std::uint64_t links) {
  const BitRate speed = spec.host.nic_speed;
  const SwitchSpec& top = spec.levels.empty() ? spec.hardware : spec.levels.back().hardware;
  for (spec.top_uplinks = 1; spec.top_uplinks < top.radix(speed); ++spec.top_uplinks) {
    std::optional<ClosShape> shape = try_clos(spec);
    if (!shape) break;
    const std::size_t tiers = shape->tiers.size();
    Level& level = shape->tiers.back().level;
    const std::uint64_t each = divide_up<std::uint64_t>(links, shape->tiers.back().switches());
    if (each > spec.top_uplinks) continue;
    level.up = static_cast<std::uint32_t>(each);
    level.up_speed = speed;
    if (top.holds({level.down, tiers > 1 ? shape->tiers[tiers - 2].level.up_speed : speed}, {each, speed}))
      return *shape;
    throw InputError(
        level.down_at,
        fmt::format("each top switch needs {} toward the other sites, and {} has no room for them; "
                    "lower this 'down', or give the level a larger 'switch'",
                    format_count(each, "link"), top.description()));
  }
  // The Clos has its own error if it cannot be built even with no uplinks.
  spec.top_uplinks = 0;
  Warnings ignored;
  shape_clos(spec, ignored);
  refuse_ratio(site, fmt::format("a site's top switches have no room for {} to the other sites",
                                 format_count(links, "link")));
}

class CampusPlanner {
 public:
  CampusPlanner(const FabricSpec& spec, std::uint32_t planes) : spec_(spec), fabrics_(site_fabrics(spec)) {
    speed_ = fabrics_.front().host.nic_speed;
    for (FabricSpec& fabric : fabrics_) {
      fabric.planes = planes;
      fabric.lid_limited = false;
      speed_ = std::min(speed_, fabric.host.nic_speed);
    }
    for (const SiteId id : fabrics_.ids()) {
      const FabricSpec& fabric = fabrics_[id];
      capacities_.add(fabric.host.nic_speed * fabric.hosts * fabric.host.ports() / planes);
      wanted_.add(capacities_[id] / speed_ / spec.sites[id].oversubscription);
      if (wanted_[id] * planes > most_cables)
        refuse_ratio(spec.sites[id],
                     fmt::format("over {} links would leave a site", format_count(most_cables)));
    }
  }

  CampusShape plan(Warnings& warnings) {
    const CampusShape fewest = with_fewest_borders();
    std::uint32_t borders = fewest.borders;
    while (borders <= most_spare_borders * fewest.borders && !divides_evenly(borders)) ++borders;
    CampusShape shape =
        borders <= most_spare_borders * fewest.borders ? with_borders(borders).value() : fewest;
    for (const FabricSpec& fabric : fabrics_) shape_clos(fabric, warnings);
    return shape;
  }

 private:
  // Equal sites divide their links equally among the others. Two unlike sites get what the smaller one asks
  // for, and no site gets more than it asks for.
  [[nodiscard]] std::uint32_t links_between(SiteId a, SiteId b) const {
    if (a == b) return 0;
    const double others =
        std::accumulate(wanted_.begin(), wanted_.end(), 0.0) - std::min(wanted_[a], wanted_[b]);
    return static_cast<std::uint32_t>(std::max(std::ceil(wanted_[a] * wanted_[b] / others - 1e-9), 1.0));
  }

  // Each border switch has as many links to a site as any other. The Clos is still to be shaped.
  [[nodiscard]] SiteShape long_links_of(SiteId id, std::uint32_t borders) const {
    SiteShape site{.clos = {},
                   .border = spec_.sites[id].border.value_or(fabrics_[id].hardware),
                   .capacity = capacities_[id]};
    for (const SiteId other : fabrics_.ids())
      site.links_to.add(divide_up(links_between(id, other), borders) * borders);
    return site;
  }

  // A border switch must have as much capacity down as it has to the other sites.
  [[nodiscard]] std::uint32_t least_downlinks(SiteId id, const SiteShape& site, std::uint32_t borders) const {
    const std::int64_t each =
        divide_up(speed_.value * (site.long_links() / borders), fabrics_[id].host.nic_speed.value);
    return static_cast<std::uint32_t>(each) * borders;
  }

  // The links down, and those to each other site, have cages of their own, since their optics differ.
  [[nodiscard]] bool has_ports(SiteId id, const SiteShape& site, std::uint32_t downlinks,
                               std::uint32_t borders) const {
    const SwitchSpec& box = site.border;
    std::uint64_t links = 0;
    std::uint64_t cages = 0;
    const auto add = [&](std::uint32_t count, BitRate speed) {
      const std::uint64_t own = divide_up(count, borders);
      links += own;
      cages +=
          box.breakout(speed) > 0 ? divide_up(own, box.breakout(speed) * box.ports_per_cage) : box.ports + 1;
    };
    add(downlinks, fabrics_[id].host.nic_speed);
    for (const std::uint32_t count : site.links_to) add(count, speed_);
    return links <= box.link_limit() && cages * box.ports_per_cage <= box.ports;
  }

  // Nothing if so few border switches lack the ports.
  std::optional<CampusShape> with_borders(std::uint32_t borders) {
    CampusShape shape{.sites = {}, .borders = borders, .long_speed = speed_};
    for (const SiteId id : fabrics_.ids()) {
      SiteShape site = long_links_of(id, borders);
      const std::uint32_t downlinks = least_downlinks(id, site, borders);
      if (!has_ports(id, site, downlinks, borders)) return std::nullopt;
      site.clos = shape_with_uplinks(fabrics_[id], spec_.sites[id], downlinks);
      if (!has_ports(id, site, site.border_downlinks(), borders)) return std::nullopt;
      shape.sites.add(std::move(site));
    }
    return shape;
  }

  // More border switches stop helping when each has only one link to each other site.
  void require_ports(SiteId id) const {
    const std::uint32_t borders = std::ranges::max(long_links_of(id, 1).links_to);
    const SiteShape site = long_links_of(id, borders);
    const std::uint32_t downlinks = least_downlinks(id, site, borders);
    if (has_ports(id, site, downlinks, borders)) return;
    throw InputError(
        spec_.sites[id].size_at,
        fmt::format("a border switch needs a cage for each other site, which makes {}, and {} down to its "
                    "own, which {} cannot hold; choose a larger or faster 'border_switch', or fewer sites",
                    format_count(fabrics_.size() - 1, "cage"), format_count(downlinks / borders, "link"),
                    site.border.description()));
  }

  CampusShape with_fewest_borders() {
    std::uint32_t least = 1;
    for (const SiteId id : fabrics_.ids()) {
      require_ports(id);
      const SiteShape site = long_links_of(id, 1);
      least = std::max(
          least, divide_up(least_downlinks(id, site, 1) + site.long_links(), site.border.radix(speed_)));
    }
    for (std::uint32_t borders = least;; borders += divide_up(borders, 1000U)) {
      if (std::optional<CampusShape> shape = with_borders(borders)) return std::move(*shape);
    }
  }

  bool divides_evenly(std::uint32_t borders) {
    for (const SiteId a : fabrics_.ids()) {
      for (const SiteId b : fabrics_.ids()) {
        if (links_between(a, b) % borders != 0) return false;
      }
    }
    return with_borders(borders).has_value();
  }

  const FabricSpec& spec_;
  IdVector<SiteId, FabricSpec> fabrics_;
  BitRate speed_;
  IdVector<SiteId, BitRate> capacities_;
  IdVector<SiteId, double> wanted_;  // links that should leave each site
};

// `planes: auto` adds planes only when one subnet runs out of LIDs.
std::vector<std::uint32_t> planes_to_try(const FabricSpec& spec) {
  if (spec.planes || !spec.lid_limited) return {spec.planes.value_or(1)};
  std::uint32_t common = 0;
  for (const SiteId id : spec.sites.ids()) common = std::gcd(common, spec.host_in(id).ports());
  return divisors(common);
}

}  // namespace

std::uint32_t SiteShape::long_links() const { return std::accumulate(links_to.begin(), links_to.end(), 0U); }

std::uint32_t CampusShape::tiers() const {
  std::uint32_t tallest = 0;
  for (const SiteShape& site : sites) tallest = std::max(tallest, size32(site.clos.tiers));
  return tallest + 1;
}

std::uint64_t CampusShape::switches() const {
  std::uint64_t count = 0;
  for (const SiteShape& site : sites) count += site.clos.switches() + std::uint64_t{borders} * planes();
  return count;
}

std::uint64_t CampusShape::cables() const {
  std::uint64_t ends = 0;
  for (const SiteShape& site : sites)
    ends += 2 * site.clos.cables() + (2UL * site.border_downlinks() + site.long_links()) * planes();
  return ends / 2;
}

std::uint64_t CampusShape::lids(std::uint32_t per_port) const {
  std::uint64_t count = 0;
  for (const SiteShape& site : sites) count += site.clos.lids(per_port) + borders;
  return count;
}

CampusShape shape_campus(const FabricSpec& spec, Warnings& warnings) {
  std::uint64_t lids = 0;
  for (const std::uint32_t planes : planes_to_try(spec)) {
    Warnings own;
    CampusShape shape = CampusPlanner(spec, planes).plan(own);
    lids = shape.lids(spec.lids_per_port);
    if (spec.lid_limited && lids > lids_per_subnet) continue;
    warn_of_added_planes(spec, planes, warnings);
    warnings.add(own);
    return shape;
  }
  throw InputError(
      spec.planes ? spec.planes_at : spec.size_at,
      fmt::format("the sites share each subnet, which needs {} LIDs, and InfiniBand has {}; use more "
                  "'planes' or fewer hosts",
                  format_count(lids), format_count(lids_per_subnet)));
}

std::optional<CampusShape> try_campus(const FabricSpec& spec) {
  std::optional<CampusShape> shape;
  Warnings ignored;
  Problems().attempt([&] { shape = shape_campus(spec, ignored); });
  return shape;
}

}  // namespace closim::inline builders
