#include "workloads/collectives/channels.hpp"

#include "workloads/collectives/graph_search.hpp"

namespace closim::inline collectives {
namespace {

constexpr std::uint32_t sends_per_channel = 8;

// What NCCL expects of one channel that sends to a peer over the network (NCCL_P2P_PER_CHANNEL_NET_BW), in
// GB/s. It is one chunk of 128 KiB in 9.4 us.
constexpr double send_channel_speed = 14;

// Each rank of an NVLS tree has them all.
std::uint32_t nvls_channels(const GpuSpec& gpu, GpuNics nics, const NvlinkGroups& groups) {
  if (gpu.compute_capability < blackwell) return 16;
  return groups.count() > 2 && nics.speed >= 48 && (nics.speed < 96 || groups.largest() <= 8) ? 24 : 32;
}

// A call takes another channel only if each then has this much: so many threads, with so many bytes each.
std::int64_t least_bytes_per_channel(const CollectiveCall& call, Graph graph) {
  if (graph == Graph::nvls_tree) return 16L * 1024;
  switch (call.collective.protocol) {
    case NcclProtocol::ll: return 512L * 8 * (graph == Graph::ring ? size32(call.members) : 1);
    case NcclProtocol::ll128: return 640L * 8;
    default: return 512L * 64;
  }
}

PeerChannels peer_channels(const CollectiveSetting& setting, const GraphSearch& search, std::uint32_t ranks) {
  const GpuNics nics = search.nics();
  const std::uint32_t opened = std::bit_ceil(search.channels());
  const auto wanted = static_cast<std::uint32_t>(
      std::min<double>(std::ceil(std::floor(nics.count * nics.speed) / send_channel_speed), most_channels));
  std::uint32_t most = std::bit_ceil(std::max(nics.count, wanted));
  // All peers must fit the open channels at once, so a larger communicator has fewer channels for each.
  while (most > 1 && most * divide_up(ranks, sends_per_channel) > opened) most /= 2;
  if (setting.costs.channels) most = *setting.costs.channels * nics.count;
  std::uint32_t least = most;
  while (least > 1 && std::uint64_t{least} * ranks > opened) least /= 2;
  return {.least = least,
          .most = most,
          .nics = nics.count,
          .rate = setting.costs.ideal ? 0 : send_channel_speed * 1e9 * std::min(most, nics.count)};
}

}  // namespace

Channels::Channels(const CollectiveCall& call, NvlinkGroups& groups, Graph graph)
    : size_(call.size), nic_ranks_(groups.nic_rank_count()), count_(nic_ranks_) {
  if (groups.count() == 1 || call.collective.protocol == NcclProtocol::none) return;
  const CollectiveSetting& setting = call.setting;
  const GraphSearch search(call, groups);
  const GpuNics nics = search.nics();
  nics_per_gpu_ = nics.count;
  if (setting.costs.channels) {
    count_ = *setting.costs.channels * nics.count * nic_ranks_;
  } else if (graph == Graph::nvls_tree) {
    nic_ranks_ = std::min(nic_ranks_, most_nvls_heads);
    count_ = nvls_channels(setting.gpu, nics, groups) * nic_ranks_;
  } else {
    nic_ranks_ = std::min(nic_ranks_, search.whole_rings().count);
    count_ = search.channels();
  }
  // The ranks of an NVLS tree share their channels, so they all take part however small the call is.
  const std::uint32_t sharing = graph == Graph::nvls_tree ? nic_ranks_ : 1;
  count_ = sharing * static_cast<std::uint32_t>(std::clamp<std::int64_t>(
                         size_.value / least_bytes_per_channel(call, graph), 1, count_ / sharing));
  nic_ranks_ = std::min(nic_ranks_, count_);
  if (setting.costs.ideal) {
    // The textbook algorithm loads every NIC alike.
    count_ = divide_up(count_, nic_ranks_) * groups.nic_rank_count();
    nic_ranks_ = groups.nic_rank_count();
  }
  CLOSIM_ASSERT(nic_ranks_ >= 1 && nic_ranks_ <= groups.nic_rank_count());
  groups.use_first_nic_ranks(nic_ranks_);
}

Bytes Channels::share(std::uint32_t nic_rank) const {
  if (count_ % nic_ranks_ == 0) return size_.part(nic_rank, nic_ranks_);
  Bytes sum;
  for (std::uint32_t channel = nic_rank; channel < count_; channel += nic_ranks_)
    sum += size_.part(channel, count_);
  return sum;
}

std::uint8_t Channels::on_each_nic(std::uint32_t nic_rank) const {
  return static_cast<std::uint8_t>(divide_up(divide_up(count_ - nic_rank, nic_ranks_), nics_per_gpu_));
}

PeerChannels peer_channels(const CollectiveCall& call, const NvlinkGroups& groups) {
  if (call.collective.protocol == NcclProtocol::none) return {};
  return peer_channels(call.setting, GraphSearch(call, groups), size32(call.members));
}

PeerChannels pair_channels(const CollectiveSetting& setting, const Fabric& fabric, GpuId gpu) {
  return peer_channels(setting, GraphSearch(setting.gpu, GpuNics(setting, fabric, gpu)), 2);
}

bool channels_limit_sends(const CollectiveCall& call, const PeerChannels& channels, std::uint32_t peers) {
  const GpuNics nics(call.setting, call.fabric, call.members[0]);
  return channels.rate > 0 && send_channel_speed * channels.most * peers < nics.count * nics.speed;
}

}  // namespace closim::inline collectives
