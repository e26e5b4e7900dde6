#include "sim/packet/pair_links.hpp"

#include <numeric>

namespace closim::packet {

PairLinks::PairLinks(std::shared_ptr<const Router> router, Health health)
    : router_(std::move(router)),
      health_(std::move(health)),
      pools_(*router_, health_),
      links_(router_->fabric().links().list()),
      first_link_(links_.size() + 1) {
  std::ranges::stable_sort(links_, {}, [this](LinkId link) { return pools_.pool_of(link); });
  for (const LinkId link : links_) ++first_link_[pools_.pool_of(link) + 1];
  std::partial_sum(first_link_.begin(), first_link_.end(), first_link_.begin());
}

void PairLinks::append_pools(EndpointId source, Destination destination, std::uint32_t flow, double fraction,
                             std::vector<LinkPools::Part>& parts) {
  const Fabric& fabric = router_->fabric();
  const std::size_t first = parts.size();
  path_.clear();
  const bool routed = router_->append_path(source, destination, flow, path_);
  for (const LinkId link : path_) {
    if (pools_.one_path() || fabric.is_host_link(link)) parts.push_back({pools_.pool_of(link), 1});
  }
  if (routed && !pools_.one_path())
    pools_.spread(fabric.leaf_of(source), destination.endpoint, scratch_, parts);
  for (LinkPools::Part& part : std::span(parts).subspan(first)) part.fraction *= fraction;
}

PairLinks::Pools PairLinks::pools_of(const QueuePair& pair) {
  double total = 0;
  for (const PortRoute& route : pair.routes) total += route.live ? route.rate_share : 0;
  Pools pools;
  std::vector<LinkPools::Part> back;
  for (const PortRoute& route : pair.routes) {
    if (!route.live) continue;
    append_pools(route.source, route.destination, route.flow, route.rate_share / total, pools.data);
    append_pools(route.destination.endpoint, {route.source, route.destination.queue_pair}, ~route.flow, 0,
                 back);
  }
  for (const LinkPools::Part& part : back) pools.answers.push_back(part.pool);
  for (const LinkPools::Part& part : pools.data) pools.hops += part.fraction;
  return pools;
}

double PairLinks::capacity(LinkId pool) const {
  double bits = 0;
  for (const LinkId link : links_of(pool)) bits += health_.bits_per_second(router_->fabric(), link);
  return bits / 8;
}

void PairLinks::count(LinkId pool, std::uint32_t traffic_class, double bytes, LinkLoads& loads) const {
  for (const LinkId link : links_of(pool))
    loads.wire_bytes[loads.index(link, traffic_class)] += bytes * pools_.share(link);
}

}  // namespace closim::packet
