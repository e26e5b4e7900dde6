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

IdVector<LinkId, PartitionId> Partitions::of_links() const {
  IdVector<NodeId, PartitionId> of_node(fabric_.nodes().size());
  for (const NodeId node : fabric_.nodes().ids()) {
    if (const HostId host = fabric_.nodes()[node].host; host.valid()) of_node[node] = of(host);
  }
  // Cables are listed from the hosts up, so each switch inherits from the first node below it.
  IdVector<LinkId, PartitionId> of_link;
  of_link.reserve(fabric_.links().size());
  for (const Cable& cable : fabric_.cables()) {
    const PartitionId lower = of_node[cable.end[0]].valid() ? of_node[cable.end[0]] : PartitionId{0};
    if (!of_node[cable.end[1]].valid()) of_node[cable.end[1]] = lower;
    of_link.insert(of_link.end(), 2, lower);
  }
  return of_link;
}

}  // namespace closim::inline network
