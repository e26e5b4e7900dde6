#include "sim/network/partitions.hpp"

#include <boost/container/static_vector.hpp>

#include "base/parallel.hpp"

namespace closim::inline network {
namespace {

IdVector<HostId, PartitionId> divide_hosts(const Fabric& fabric, std::uint32_t least_gpus) {
  const std::uint32_t gpus_each =
      std::max(least_gpus, divide_up(fabric.physical_gpus(), PartitionSet::capacity));
  IdVector<HostId, PartitionId> of_host;
  PartitionId current{0};
  std::uint32_t gpus = 0;
  DomainId domain;
  for (const Host& host : fabric.hosts()) {
    const DomainId own = fabric.gpus()[host.gpus.first].domain;
    if (own != domain && gpus >= gpus_each) {
      ++current;
      gpus = 0;
    }
    domain = own;
    of_host.add(current);
    gpus += host.gpus.size();
  }
  return of_host;
}

}  // namespace

void PartitionSet::spread(const std::function<void(PartitionId)>& body) const {
  boost::container::static_vector<PartitionId, capacity> ids;
  for_each([&](PartitionId id) { ids.push_back(id); });
  parallel_for(size32(ids), [&](std::uint32_t i) { body(ids[i]); });
}

Partitions::Partitions(const Fabric& fabric, std::uint32_t least_gpus)
    : fabric_(fabric), of_host_(divide_hosts(fabric, least_gpus)), count_(of_host_.back().value + 1) {}

}  // namespace closim::inline network
