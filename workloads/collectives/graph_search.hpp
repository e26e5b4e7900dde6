// What NCCL's search of a host's links finds: how many rings it can lay, and at what speed.
//
// The rules are those of NCCL 2.30's src/graph/search.cc. Speeds are in GB/s, as they are there.
#pragma once

#include "workloads/collectives/nvlink_groups.hpp"

namespace closim::inline collectives {

// Compute capabilities.
constexpr double ampere = 8;
constexpr double hopper = 9;
constexpr double blackwell = 10;

constexpr std::uint32_t most_channels = 64;
constexpr std::uint32_t most_nvls_heads = 32;  // the ranks of a domain that may join its NVLS tree

// One GPU's NICs. NCCL takes the ports of a NIC as one device.
struct GpuNics {
  GpuNics(const CollectiveSetting& setting, const Fabric& fabric, GpuId gpu);

  std::uint32_t count;
  double speed;  // of each
};

// Rings, trees or the heads of an NVLS tree, and the speed that each has.
struct SearchedGraph {
  std::uint32_t count = 1;
  double inside = 0;   // an NVLink domain
  double between = 0;  // two domains
};

class GraphSearch {
 public:
  GraphSearch(const CollectiveCall& call, const NvlinkGroups& groups);
  // For one GPU in each of several domains.
  GraphSearch(const GpuSpec& gpu, GpuNics nics) : gpu_(gpu), nics_(nics) {}

  [[nodiscard]] GpuNics nics() const { return nics_; }
  // Before the fast ones are split in two.
  [[nodiscard]] SearchedGraph whole_rings() const;
  [[nodiscard]] SearchedGraph rings() const;
  [[nodiscard]] SearchedGraph trees() const;
  [[nodiscard]] SearchedGraph nvls_heads() const;
  // The channels that the communicator opens.
  [[nodiscard]] std::uint32_t channels() const;

 private:
  [[nodiscard]] std::span<const double> speeds() const;
  [[nodiscard]] double speed_within(double limit) const;
  [[nodiscard]] double raised(double speed, double limit) const;

  const GpuSpec& gpu_;
  GpuNics nics_;
  bool uses_nics_ = true;
  std::uint32_t nic_ranks_ = 1;
  std::uint32_t domain_ranks_ = 1;
};

}  // namespace closim::inline collectives
