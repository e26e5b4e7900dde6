// For a Clos that cannot be built: the smallest changes of its spec that would mend that.

#include "base/format.hpp"
#include "topology/builders/clos_shape.hpp"

namespace closim::inline builders {
namespace {

// The buildable value of one key that is nearest to what was asked for.
void offer_nearest(const FabricSpec& wanted, std::optional<std::uint32_t> FabricSpec::*key,
                   std::string_view name, std::vector<std::uint32_t> values, std::uint32_t asked,
                   std::vector<std::string>& offers) {
  std::ranges::stable_sort(values, {},
                           [&](std::uint32_t v) { return std::max(v, asked) - std::min(v, asked); });
  FabricSpec spec = wanted;
  for (const std::uint32_t value : values) {
    spec.*key = value;
    if (!try_clos(spec)) continue;
    offers.push_back(fmt::format("'{}: {}'", name, value));
    return;
  }
}

void offer_fewer_hosts(FabricSpec spec, std::vector<std::string>& offers) {
  std::uint32_t fits = 0;
  for (std::uint32_t fails = spec.hosts; fails - fits > 1;) {
    spec.hosts = fits + (fails - fits) / 2;
    if (try_clos(spec)) {
      fits = spec.hosts;
    } else {
      fails = spec.hosts;
    }
  }
  if (fits == 0) return;
  offers.push_back(fmt::format("at most {} ({})", format_count(std::uint64_t{fits} * spec.host.gpus, "GPU"),
                               format_count(fits, "host")));
}

void offer_larger_switch(FabricSpec spec, std::vector<std::string>& offers) {
  FabricSpec unlimited = spec;
  unlimited.hardware.max_links = most_links_per_switch;
  if (try_clos(unlimited))
    return offers.push_back(
        fmt::format("a switch that runs over {} links ('max_links')", spec.hardware.link_limit()));
  while (spec.hardware.ports < most_links_per_switch) {
    spec.hardware = spec.hardware.with_ports(spec.hardware.ports + 1);
    if (!try_clos(spec)) continue;
    offers.push_back(fmt::format("a switch of {} ports", spec.hardware.ports));
    return;
  }
}

}  // namespace

std::string nearest_shapes(const FabricSpec& spec, std::string_view fix) {
  if (spec.pods > 0) return "ask for fewer pods or units";
  const std::uint32_t ports = spec.host.ports();
  std::vector<std::string> offers;
  if (spec.levels.empty() && spec.tiers) {
    offer_nearest(spec, &FabricSpec::tiers, "tiers", {1, 2, 3, 4}, *spec.tiers, offers);
  }
  offer_nearest(spec, &FabricSpec::rails, "rails", divisors(ports), spec.rails.value_or(ports), offers);
  offer_nearest(spec, &FabricSpec::planes, "planes", divisors(ports), spec.planes.value_or(1), offers);
  offer_fewer_hosts(spec, offers);
  if (spec.levels.empty()) offer_larger_switch(spec, offers);
  if (offers.empty()) return std::string(fix);
  return "it can be built with " + prose_list(offers);
}

}  // namespace closim::inline builders
