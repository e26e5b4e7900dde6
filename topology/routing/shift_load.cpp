#include "topology/routing/shift_load.hpp"

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "topology/routing/link_pools.hpp"

namespace closim::inline routing {
namespace {

// A larger fabric gets a sample of its shifts, so that the work grows no faster than it does.
constexpr std::uint64_t most_shifts = 1024;
// A second or two of work. A flow that spreads costs far more, since all of its paths are followed.
constexpr std::uint64_t most_single_path_flows = 1U << 24U;
constexpr std::uint64_t most_spread_flows = 1U << 17U;

double load_of_shift(const Router& router, const LinkPools& pools, const std::vector<EndpointId>& ports,
                     std::size_t shift, std::uint64_t seed) {
  const Fabric& fabric = router.fabric();
  IdVector<LinkId, double> loads(fabric.links().size());
  std::vector<LinkId> path;
  std::vector<LinkPools::Part> parts;
  LinkPools::Scratch scratch;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const EndpointId destination = ports[(i + shift) % ports.size()];
    path.clear();
    parts.clear();
    if (!router.append_path(ports[i], {destination}, hash(hash(seed, ports[i].value), destination.value),
                            path))
      continue;
    if (pools.one_path()) {
      for (const LinkId link : path) loads[pools.pool_of(link)] += 1;
    } else {
      pools.spread(fabric.leaf_of(ports[i]), destination, scratch, parts);
      for (const LinkPools::Part& part : parts) loads[part.pool] += part.fraction;
    }
  }
  double worst = 0;
  for (LinkId link = fabric.host_links().last; link < fabric.links().last; ++link) {
    worst = std::max(worst, loads[pools.pool_of(link)] * pools.share(link));
  }
  return std::round(worst * 1e3) / 1e3;
}

}  // namespace

void add_shift_loads(const Router& router, std::vector<EndpointId> ports, std::uint64_t seed,
                     RouteGrade& grade) {
  if (ports.size() < 2) return;
  const Fabric& fabric = router.fabric();
  // A generated fabric's ports are in that order already.
  if (const auto& nodes = fabric.identities().nodes; !nodes.empty()) {
    std::ranges::stable_sort(ports, {}, [&](EndpointId port) {
      return std::string_view(nodes[fabric.adapter_of(port)].description);
    });
  }
  const LinkPools pools(router, router.health());
  const std::uint64_t affordable =
      (pools.one_path() ? most_single_path_flows : most_spread_flows) / fabric.endpoints().size();
  std::vector<std::uint32_t> shifts = Random(seed).permutation(size32(ports) - 1);
  grade.shifts += shifts.size();
  shifts.resize(std::clamp<std::uint64_t>(std::min(affordable, most_shifts), 1, shifts.size()));
  grade.shifts_tried += shifts.size();
  std::vector<double> loads(shifts.size());
  parallel_for(size32(shifts), [&](std::uint32_t i) {
    loads[i] = load_of_shift(router, pools, ports, shifts[i] + 1, stream_seed(seed, Stream::ecmp));
  });
  grade.worst_shift_load = std::max(grade.worst_shift_load, std::ranges::max(loads));
}

}  // namespace closim::inline routing
