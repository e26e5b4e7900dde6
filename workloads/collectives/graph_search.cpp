#include "workloads/collectives/graph_search.hpp"

namespace closim::inline collectives {
namespace {

struct SpeedTable {
  std::vector<double> network;  // that the search tries between hosts
  std::vector<double> nvlink;   // and within one
  double nvlink_share;  // NCCL counts on 20 of an A100 link's 25 GB/s, 20.6 of an H100's 25, and so on
};

const SpeedTable& speed_table(const GpuSpec& gpu) {
  static const std::array<SpeedTable, 3> tables = {{
      {{48, 30, 28, 24, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3, 2.4, 1.2, 0.24, 0.12},
       {40, 30, 20, 18, 15, 12, 10, 9, 7, 6, 5, 4, 3},
       20.0 / 25},
      {{48, 45, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3, 2.4, 1.2, 0.24, 0.12},
       {60, 50, 40, 30, 24, 20, 15, 12, 11, 6, 3},
       20.6 / 25},
      {{96, 86, 80, 48, 45.1, 42, 40, 30, 24, 22, 20, 17.5, 15, 12, 6, 3, 2.4, 1.2, 0.24, 0.12},
       {90, 80, 70, 60, 50, 45, 40, 30, 24, 20, 19, 18},
       40.1 / 50},
  }};
  return tables[gpu.compute_capability >= blackwell ? 2 : gpu.compute_capability >= hopper ? 1 : 0];
}

double usable_nvlink_speed(const GpuSpec& gpu) {
  return speed_table(gpu).nvlink_share * gpu.nvlink_speed.bytes_per_second() / 1e9;
}

// What NCCL settles for when no speed fits.
constexpr double last_resort_speed = 0.1;

}  // namespace

GpuNics::GpuNics(const CollectiveSetting& setting, const Fabric& fabric, GpuId gpu) {
  const IdRange<EndpointId> ports = fabric.gpus()[gpu].endpoints;
  count = std::max(ports.size() / setting.ports_per_nic, 1U);
  speed = fabric.type(up_link(ports.first)).speed.bytes_per_second() / 1e9 * ports.size() / count;
}

GraphSearch::GraphSearch(const CollectiveCall& call, const NvlinkGroups& groups)
    : gpu_(call.setting.gpu),
      nics_(call.setting, call.fabric, call.members[0]),
      uses_nics_(groups.count() > 1),
      nic_ranks_(groups.nic_rank_count()),
      domain_ranks_(groups.largest()) {}

std::span<const double> GraphSearch::speeds() const {
  return uses_nics_ ? speed_table(gpu_).network : speed_table(gpu_).nvlink;
}

double GraphSearch::speed_within(double limit) const {
  const auto found = std::ranges::find_if(speeds(), [&](double speed) { return speed <= limit; });
  return found != speeds().end() ? *found : last_resort_speed;
}

// A second pass raises a speed step by step, until it has doubled.
double GraphSearch::raised(double speed, double limit) const {
  double doubled = speeds().front();
  for (const double each : speeds()) doubled = each >= 2 * speed ? each : doubled;
  return std::max(speed, speed_within(std::min(doubled, limit)));
}

// The search packs rings of one speed into a group's NICs and NVLink, and keeps the speed that gives the most
// in all. It stops at half of the best speed so far.
SearchedGraph GraphSearch::whole_rings() const {
  SearchedGraph best;
  for (const double speed : speeds()) {
    if (speed <= 0.49 * best.between) break;
    double count = most_channels / 2.0;
    if (uses_nics_) count = std::min(count, std::floor(nics_.speed / speed) * nics_.count * nic_ranks_);
    if (domain_ranks_ > 1) count = std::min(count, std::floor(usable_nvlink_speed(gpu_) / speed));
    if (count * speed > best.count * best.between) best = {static_cast<std::uint32_t>(count), speed, speed};
  }
  return best.between > 0 ? best : SearchedGraph{1, last_resort_speed, last_resort_speed};
}

SearchedGraph GraphSearch::rings() const {
  const SearchedGraph whole = whole_rings();
  const bool many_and_slow = gpu_.compute_capability > ampere && whole.inside < 50 && whole.count > 4;
  if (whole.inside < 25 || many_and_slow) return whole;
  return {std::min(2 * whole.count, most_channels / 2), whole.inside / 2, whole.between / 2};
}

SearchedGraph GraphSearch::trees() const {
  SearchedGraph trees = rings();
  trees.inside = raised(trees.inside, domain_ranks_ > 1 ? usable_nvlink_speed(gpu_) / trees.count
                                                        : std::numeric_limits<double>::infinity());
  return trees;
}

// A head's NVLink carries its own piece once more than the others' do.
SearchedGraph GraphSearch::nvls_heads() const {
  const std::uint32_t heads = std::min(uses_nics_ ? nic_ranks_ : domain_ranks_, most_nvls_heads);
  const double over_nvlink = usable_nvlink_speed(gpu_) / (heads + 1);
  const double inside = speed_within(uses_nics_ ? std::min(over_nvlink, nics_.speed) : over_nvlink);
  return {heads, inside, uses_nics_ ? raised(inside, nics_.speed) : 2 * inside};
}

// Every ring is doubled for the two trees, and a few fast ones double again.
std::uint32_t GraphSearch::channels() const {
  const SearchedGraph split = rings();
  const std::uint32_t channels = 2 * split.count;
  return gpu_.compute_capability >= hopper && split.inside > 45 && channels < 16 ? 2 * channels : channels;
}

}  // namespace closim::inline collectives
