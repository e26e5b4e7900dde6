#include "topology/builders/clos_shape.hpp"

#include "base/format.hpp"

namespace closim::inline builders {
namespace {

// A tier above the leaves is built in whole pods, however few the hosts. A full non-blocking fabric has at
// most four cables for each port of a host.
constexpr std::uint64_t most_idle_cables = 1'000'000;
constexpr std::uint64_t most_cables_for_each_port = 16;

struct ShapeError {
  Location where;
  std::string reason;
  bool too_small = false;  // the switches cannot hold all the hosts, so another tier may help
  std::string_view fix = "give the switches more ports";  // where no nearby shape can be built
};

using Attempt = std::variant<ClosShape, ShapeError>;

bool is_built(const Attempt& attempt) { return std::holds_alternative<ClosShape>(attempt); }

// At ratio r, a switch of k ports has floor(k/(r+1)) uplinks and floor(r x uplinks) downlinks.
std::vector<Level> levels_from_ratios(const FabricSpec& spec, std::uint32_t tiers) {
  constexpr double rounding_slack = 1e-9;
  const std::uint32_t radix = spec.hardware.radix(spec.host.nic_speed);
  const bool has_spare_lanes = radix < spec.hardware.ports * spec.hardware.breakout(spec.host.nic_speed);
  std::vector<Level> levels(tiers,
                            {.down = radix, .up_speed = spec.host.nic_speed, .hardware = spec.hardware});
  for (std::uint32_t tier = 0; tier + 1 < tiers; ++tier) {
    const double ratio = tier < spec.oversubscription.size() ? spec.oversubscription[tier] : 1;
    levels[tier].up = static_cast<std::uint32_t>(radix / (ratio + 1) + rounding_slack);
    // A prime number of uplinks, such as half of InfiniBand's 254 links, would need a switch above for each.
    if (has_spare_lanes && levels[tier].up > 3 && divisors(levels[tier].up).size() == 2) --levels[tier].up;
    levels[tier].down = static_cast<std::uint32_t>(ratio * levels[tier].up + rounding_slack);
  }
  levels.back().down -= std::min(spec.top_uplinks, radix);
  return levels;
}

// Every top switch has the same number of cables to each block below, from some of the block's switches
// alike. The more it has, the fewer top switches there are. Returns false if not even one fits.
bool join_top(const ClosTier& below, bool may_join_columns, ClosTier& top) {
  const std::uint32_t room = top.level.down / below.blocks;
  const std::vector<std::uint32_t> parallels = divisors(below.level.up);
  std::uint32_t most = 0;
  for (const std::uint32_t columns : divisors(may_join_columns ? below.width : 1)) {
    for (const std::uint32_t parallel : parallels) {
      if (std::uint64_t{columns} * parallel > room || columns * parallel <= most) continue;
      most = columns * parallel;
      top.columns = columns;
      top.parallel = parallel;
    }
  }
  return most > 0;
}

std::optional<ShapeError> add_tier(ClosShape& shape, const Level& level, bool top, const FabricSpec& spec) {
  const ClosTier& below = shape.tiers.back();
  ClosTier tier{.level = level, .children = level.down};
  std::uint32_t fan = below.level.up;
  if (top) {
    // Stated levels, and so a SuperPOD's, keep the usual wiring that published designs have.
    if (!join_top(below, spec.levels.empty(), tier)) {
      return ShapeError{
          .where = spec.size_at,
          .reason = fmt::format("{} hosts need {} {}, but a top switch has only {} ports to join them",
                                format_count(spec.hosts), format_count(below.blocks),
                                shape.tiers.size() == 1 ? "leaves" : "pods", level.down),
          .too_small = true};
    }
    tier.children = below.blocks;
    fan /= tier.parallel;
  } else if (shape.tiers.size() == 1) {
    tier.parallel = level.parallel;
    fan /= level.parallel;
    tier.children = level.down / level.parallel / shape.rails * shape.rails;
    if (tier.children == 0) {
      return ShapeError{spec.rails_at, fmt::format("a pod needs a leaf for each of {} rails, but a spine has "
                                                   "only {} ports down",
                                                   shape.rails, level.down)};
    }
  }
  tier.count_blocks(below);
  if (std::uint64_t{below.blocks} * below.width * below.level.up * shape.planes > most_cables) {
    return ShapeError{spec.ratio_at,
                      fmt::format("one tier would have over {} cables", format_count(most_cables))};
  }
  tier.width = below.width / tier.columns * fan;
  shape.tiers.push_back(tier);
  return std::nullopt;
}

// A storage leaf takes no more ports than its uplinks can fill.
std::optional<ShapeError> add_storage_leaves(ClosShape& shape, const Level& leaf, const FabricSpec& spec) {
  if (!spec.storage) return std::nullopt;
  if (leaf.up == 0)
    return ShapeError{.where = spec.tiers_at,
                      .reason = "storage has leaves of its own, and one tier of switches cannot join them",
                      .too_small = true,
                      .fix = "add a tier"};
  const BitRate link = spec.host.nic_speed;
  const std::uint64_t ports =
      std::uint64_t{spec.storage->servers} * spec.storage->nics * spec.storage->ports_per_nic(link);
  if (ports > most_cables || ports / spec.storage->servers > most_level_links)
    return ShapeError{.where = spec.size_at,
                      .reason = fmt::format("the storage would have {}", format_count(ports, "cable")),
                      .fix = "give it fewer servers, or slower NICs"};
  const auto each = static_cast<std::uint32_t>(
      std::clamp(leaf.up * (leaf.up_speed / spec.storage->port_speed(link)), 1.0, 1.0 * leaf.down));
  shape.storage_ports = static_cast<std::uint32_t>(ports);
  shape.storage_leaves = divide_up(divide_up(shape.storage_ports, shape.planes), each);
  return std::nullopt;
}

Attempt stack_levels(const FabricSpec& spec, std::uint32_t planes, const std::vector<Level>& levels) {
  CLOSIM_ASSERT(!levels.empty() && spec.host.ports() % planes == 0);
  const std::uint32_t ports = spec.host.ports() / planes;
  ClosShape shape{.hosts = spec.hosts + spec.pods, .planes = planes, .tiers = {}};
  shape.rails = levels.size() == 1 ? 1 : spec.rails.value_or(ports);
  if (ports % shape.rails != 0) {
    return ShapeError{spec.rails_at,
                      fmt::format("a host's {} in each plane cannot spread evenly over {} rails",
                                  format_count(ports, "port"), shape.rails)};
  }
  if (std::ranges::count(levels, 0U, &Level::down) > 0)
    return ShapeError{spec.ratio_at, "at this ratio a switch has no links up or none down"};
  shape.links_per_host = ports / shape.rails;
  shape.hosts_per_leaf = levels[0].down / shape.links_per_host;
  if (levels.size() == 1 && shape.hosts > shape.hosts_per_leaf) {
    return ShapeError{
        .where = spec.size_at,
        .reason = fmt::format("one switch with {} ports holds only {} of the {} hosts", levels[0].down,
                              format_count(shape.hosts_per_leaf), format_count(spec.hosts)),
        .too_small = true};
  }
  if (shape.hosts_per_leaf == 0) {
    return ShapeError{spec.rails_at,
                      fmt::format("a host brings {} links to a leaf that has only {} ports down",
                                  shape.links_per_host, levels[0].down)};
  }
  const std::uint64_t of_hosts = std::uint64_t{spec.hosts} * spec.host.ports();
  if (of_hosts > most_cables) {
    return ShapeError{spec.size_at,
                      fmt::format("the hosts would have over {} cables", format_count(most_cables))};
  }
  if (auto error = add_storage_leaves(shape, levels[0], spec)) return *error;
  shape.tiers.push_back({.level = levels[0], .blocks = shape.host_leaves() + shape.storage_leaves});
  if (const std::string reason = spec.is_dragonfly ? add_groups(spec, levels[1], shape) : ""; !reason.empty())
    return ShapeError{
        .where = spec.size_at, .reason = reason, .fix = "change 'groups', or give the switches more ports"};
  for (std::size_t tier = shape.tiers.size(); tier < levels.size(); ++tier) {
    if (auto error = add_tier(shape, levels[tier], tier + 1 == levels.size(), spec)) return *error;
  }
  if (shape.cables() > std::max(most_idle_cables, most_cables_for_each_port * of_hosts)) {
    return ShapeError{
        .where = spec.tiers_at,
        .reason = fmt::format("{} of these switches make {} cables for the hosts' {}, so nearly all would "
                              "be idle",
                              format_count(levels.size(), "tier"), format_count(shape.cables()),
                              format_count(of_hosts, "port")),
        .fix = "give the levels fewer uplinks, or remove one"};
  }
  return shape;
}

// A ratio's own uplinks may divide badly among the switches above, as 21 do among 8. Then a few more uplinks
// take fewer switches. This tries every level from a tier's own to the non-blocking one, so that a thinner
// fabric never has more switches than a fatter one, and keeps the thinnest of those with the fewest.
class ThinLevelSearch {
 public:
  ThinLevelSearch(const FabricSpec& spec, std::uint32_t planes, std::uint32_t tiers)
      : spec_(spec),
        planes_(planes),
        radix_(spec.hardware.radix(spec.host.nic_speed)),
        own_(levels_from_ratios(spec, tiers)),
        levels_(own_),
        best_(stack_levels(spec, planes, own_)) {}

  Attempt find() && {
    if (is_built(best_) || std::get<ShapeError>(best_).too_small)
      try_from(0, 1.0 * spec_.hosts * spec_.host.ports(), 0);
    return std::move(best_);
  }

 private:
  // `links` come into the tier, from at least `below` switches. Returns whether anything could be built, and
  // might have been better. If not, more uplinks below will not help.
  bool try_from(std::size_t tier, double links, double below) {
    if (is_built(best_) &&
        below + links / radix_ >= static_cast<double>(std::get<ClosShape>(best_).switches()))
      return false;
    if (tier + 1 == levels_.size()) return try_levels();
    const double ratio = tier < spec_.oversubscription.size() ? spec_.oversubscription[tier] : 1;
    const std::uint32_t least = own_[tier].up;
    bool any = false;
    for (std::uint32_t up = least; up <= (ratio > 1 ? radix_ / 2 : least) && up > 0 && tries_left_ > 0;
         ++up) {
      Level& level = levels_[tier];
      level.up = up;
      level.down =
          up == least ? own_[tier].down : std::min(radix_ - up, static_cast<std::uint32_t>(ratio * up));
      const double switches = links / level.down;
      const bool promising = try_from(tier + 1, switches * up, below + switches);
      any = any || promising;
      if (!promising && up > least + 1) break;
    }
    return any;
  }

  bool try_levels() {
    --tries_left_;
    Attempt attempt = stack_levels(spec_, planes_, levels_);
    if (!is_built(attempt)) return false;
    if (!is_built(best_) || std::get<ClosShape>(attempt).switches() < std::get<ClosShape>(best_).switches())
      best_ = std::move(attempt);
    return true;
  }

  const FabricSpec& spec_;
  std::uint32_t planes_;
  std::uint32_t radix_;
  std::vector<Level> own_;
  std::vector<Level> levels_;
  Attempt best_;
  std::uint32_t tries_left_ = 1U << 16U;  // only switches of thousands of links use them up
};

Attempt choose_tiers(const FabricSpec& spec, std::uint32_t planes) {
  if (!spec.levels.empty()) return stack_levels(spec, planes, spec.levels);
  if (spec.is_dragonfly) {
    if (spec.tiers.value_or(2) != 2)
      return ShapeError{
          .where = spec.tiers_at, .reason = "a Dragonfly+ has two tiers", .fix = "remove 'tiers'"};
    std::vector<Level> levels = levels_from_ratios(spec, 3);
    levels.pop_back();
    return stack_levels(spec, planes, levels);
  }
  for (std::uint32_t tiers = spec.tiers.value_or(1);; ++tiers) {
    Attempt attempt = ThinLevelSearch(spec, planes, tiers).find();
    if (is_built(attempt) || spec.tiers || tiers == most_tiers || !std::get<ShapeError>(attempt).too_small) {
      return attempt;
    }
  }
}

Attempt shape_planes(const FabricSpec& spec, std::uint32_t planes) {
  if (spec.host.ports() % planes != 0) {
    return ShapeError{spec.planes_at, fmt::format("a host's {} cannot be spread evenly across {} planes",
                                                  format_count(spec.host.ports(), "port"), planes)};
  }
  Attempt attempt = choose_tiers(spec, planes);
  if (const auto* shape = std::get_if<ClosShape>(&attempt);
      shape != nullptr && spec.lid_limited && shape->lids(spec.lids_per_port) > lids_per_subnet) {
    return ShapeError{
        spec.planes ? spec.planes_at : spec.size_at,
        fmt::format("in {}, a subnet needs {} LIDs for its adapters and switches, and InfiniBand has {}",
                    format_count(planes, "plane"), format_count(shape->lids(spec.lids_per_port)),
                    format_count(lids_per_subnet))};
  }
  return attempt;
}

// Keeps the top tier whole, and of the others only the blocks that these hosts need.
void fill_in_part(ClosShape& shape, std::uint32_t hosts) {
  shape.hosts = hosts;
  shape.tiers[0].blocks = shape.host_leaves() + shape.storage_leaves;
  for (std::size_t index = 1; index < shape.tiers.size(); ++index) {
    const ClosTier& below = shape.tiers[index - 1];
    ClosTier& tier = shape.tiers[index];
    if (index + 1 == shape.tiers.size()) tier.children = below.blocks;
    tier.count_blocks(below);
  }
}

Attempt try_shape(const FabricSpec& spec) {
  if (spec.final_hosts > 0) {
    Attempt attempt = try_shape(spec.fully_grown());
    if (auto* const shape = std::get_if<ClosShape>(&attempt)) fill_in_part(*shape, spec.hosts);
    return attempt;
  }
  if (spec.pods > 0) return shape_planes(spec, 1);
  if (spec.planes || !spec.lid_limited) return shape_planes(spec, spec.planes.value_or(1));
  // `planes: auto` adds planes only when one subnet runs out of LIDs.
  FabricSpec unlimited = spec;
  unlimited.lid_limited = false;
  Attempt attempt;
  for (const std::uint32_t planes : divisors(spec.host.ports())) {
    attempt = shape_planes(spec, planes);
    const bool adapters_fit =
        std::uint64_t{spec.hosts} * (spec.host.ports() / planes) * spec.lids_per_port < lids_per_subnet;
    if (is_built(attempt) || (adapters_fit && !is_built(shape_planes(unlimited, planes)))) break;
  }
  return attempt;
}

void warn_of_surprises(const FabricSpec& spec, const ClosShape& shape, Warnings& warnings) {
  warn_of_added_planes(spec, shape.planes, warnings);
  for (const double ratio : spec.oversubscription) {
    if (ratio < 1)
      warnings.add("more-up-than-down",
                   fmt::format("This ratio gives a switch more links up than down. For {0:.3g} down to each "
                               "one up, write \"{0:.3g}:1\".",
                               1 / ratio),
                   spec.ratio_at);
  }
  for (std::size_t tier = shape.tiers.size() - (shape.groups() > 0 ? 0 : 1);
       tier < spec.oversubscription.size(); ++tier) {
    if (spec.oversubscription[tier] == 1) continue;
    warnings.add("ratio-unused",
                 fmt::format("The ratio {:g}:1 is not used: the fabric has {}, and the top tier has no "
                             "uplinks. Set fabric.tiers to add one.",
                             spec.oversubscription[tier], format_count(shape.tiers.size(), "tier")),
                 spec.ratio_at);
  }
  if (const std::optional<std::size_t> tier = level_past_limits(spec)) {
    const Level& level = spec.levels[*tier];
    warnings.add(
        "switch-past-limits",
        fmt::format("No such switch exists: each {} has {} links, and {} runs at most {} of them. "
                    "Use fewer links, or another switch.",
                    switch_tier_name(*tier), level.down + level.up, level.hardware.description(),
                    level.hardware.radix(*tier == 0 ? spec.host.nic_speed : spec.levels[*tier - 1].up_speed)),
        level.down_at);
  }
  if (shape.has_idle_top() && spec.top_uplinks == 0 && spec.final_hosts == 0) {
    warnings.add("idle-top-tier",
                 "The top tier carries no traffic, because the tier below it already joins every host.",
                 spec.ratio_at);
  }
}

}  // namespace

std::vector<std::uint32_t> divisors(std::uint32_t number) {
  std::vector<std::uint32_t> found;
  for (std::uint32_t divisor = 1; divisor * divisor <= number; ++divisor) {
    if (number % divisor != 0) continue;
    found.push_back(divisor);
    if (divisor * divisor < number) found.push_back(number / divisor);
  }
  std::ranges::sort(found);
  return found;
}

std::uint64_t ClosShape::lids(std::uint32_t per_port) const {
  return (std::uint64_t{hosts} * rails * links_per_host + divide_up(storage_ports, planes)) * per_port +
         switches() / planes;
}

std::uint64_t ClosShape::switches() const {
  std::uint64_t count = 0;
  for (const ClosTier& tier : tiers) count += tier.switches();
  return count * planes;
}

std::uint64_t ClosShape::cables() const {
  std::uint64_t count = std::uint64_t{hosts} * rails * links_per_host;
  for (std::size_t tier = 0; tier + 1 < tiers.size(); ++tier)
    count += std::uint64_t{tiers[tier].switches()} * tiers[tier].level.up;
  count += std::uint64_t{group_links} * groups() * (groups() - 1) / 2;
  return count * planes + storage_ports;
}

double ClosShape::oversubscription(std::size_t tier, BitRate nic_speed) const {
  const Level& level = tiers[tier].level;
  const double down = (tier == 0 ? nic_speed : tiers[tier - 1].level.up_speed).real() * links_down(tier);
  const bool joins_groups = groups() > 0 && tier + 1 == tiers.size();
  return down / (level.up_speed.real() *
                 (joins_groups ? 1.0 * group_links * (groups() - 1) / tiers[tier].width : level.up));
}

bool ClosShape::non_blocking(BitRate nic_speed) const {
  for (std::size_t tier = 0; tier + 1 < tiers.size(); ++tier) {
    if (oversubscription(tier, nic_speed) > 1) return false;
  }
  return true;
}

void warn_of_added_planes(const FabricSpec& spec, std::uint32_t planes, Warnings& warnings) {
  if (spec.planes || planes == 1) return;
  warnings.add("planes-added",
               fmt::format("One InfiniBand subnet has only {} LIDs, so the fabric is built in {} planes.",
                           format_count(lids_per_subnet), planes),
               spec.size_at);
}

std::optional<ClosShape> try_clos(const FabricSpec& spec) {
  Attempt attempt = try_shape(spec);
  return is_built(attempt) ? std::optional(std::get<ClosShape>(std::move(attempt))) : std::nullopt;
}

ClosShape shape_clos(const FabricSpec& spec, Warnings& warnings) {
  const Attempt attempt = try_shape(spec);
  if (const auto* error = std::get_if<ShapeError>(&attempt); error != nullptr) {
    throw InputError(error->where,
                     fmt::format("{}; {}", error->reason,
                                 spec.is_dragonfly ? std::string(error->fix)
                                                   : nearest_shapes(spec.fully_grown(), error->fix)));
  }
  warn_of_surprises(spec, std::get<ClosShape>(attempt), warnings);
  return std::get<ClosShape>(attempt);
}

}  // namespace closim::inline builders
