// How many channels NCCL opens, and over which NICs. A channel is one GPU thread block with connections of
// its own, so each has its own queue pairs, which ECMP hashes one by one. A call is split evenly over the
// channels. For example, a ring through hosts of eight H100s with 400G NICs has 16 channels, two on each NIC,
// and a ring with one such GPU in each host has four on its one NIC.
//
// The rules are those of NCCL 2.30: src/graph/connect.cc and paths.cc, src/transport/nvls.cc and
// src/enqueue.cc.
#pragma once

#include "workloads/collectives/nvlink_groups.hpp"

namespace closim::inline collectives {

enum class Graph : std::uint8_t { ring, tree, nvls_tree };

// The channels of one call, dealt in turn to each NVLink group's NIC ranks.
class Channels {
 public:
  // Leaves `groups` with only those NIC ranks that get a channel.
  Channels(const CollectiveCall& call, NvlinkGroups& groups, Graph graph);

  // The part of the call's buffer that a NIC rank's channels carry.
  [[nodiscard]] Bytes share(std::uint32_t nic_rank) const;
  // How many channels use each of that rank's NICs.
  [[nodiscard]] std::uint8_t on_each_nic(std::uint32_t nic_rank) const;

 private:
  Bytes size_;
  std::uint32_t nics_per_gpu_ = 1;
  std::uint32_t nic_ranks_;
  std::uint32_t count_;
};

// For the sends and receives of a communicator.
PeerChannels peer_channels(const CollectiveCall& call, const NvlinkGroups& groups);

// The same for a communicator of `gpu` and one GPU like it in another NVLink domain.
PeerChannels pair_channels(const CollectiveSetting& setting, const Fabric& fabric, GpuId gpu);

// Whether its channels, and not its NICs, hold back a GPU that sends to `peers` others at once.
bool channels_limit_sends(const CollectiveCall& call, const PeerChannels& channels, std::uint32_t peers);

}  // namespace closim::inline collectives
