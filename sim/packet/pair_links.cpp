#include "sim/packet/pair_links.hpp"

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

void PairLinks::append_trunks(EndpointId source, Destination destination, std::uint32_t flow, double fraction,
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

PairLinks::Trunks PairLinks::trunks_of(const QueuePair& pair) {
  double total = 0;
  for (const PortRoute& route : pair.routes) total += route.live ? route.rate_share : 0;
  Trunks trunks;
  std::vector<LinkPools::Part> back;
  for (const PortRoute& route : pair.routes) {
    if (!route.live) continue;
    append_trunks(route.source, route.destination, route.flow, route.rate_share / total, trunks.data);
    append_trunks(route.destination.endpoint, {route.source, route.destination.queue_pair}, ~route.flow, 0,
                  back);
  }
  for (const LinkPools::Part& part : back) trunks.answers.push_back(part.pool);
  for (const LinkPools::Part& part : trunks.data) trunks.hops += part.fraction;
  return trunks;
}

double PairLinks::capacity(LinkId trunk) const {
  double bits = 0;
  for (const LinkId link : links_of(trunk)) bits += health_.bits_per_second(router_->fabric(), link);
  return bits / 8;
}

void PairLinks::count(const Trunks& trunks, std::uint32_t traffic_class, double bytes,
                      LinkLoads& loads) const {
  for (const auto& [trunk, fraction] : trunks.data) {
    for (const LinkId link : links_of(trunk))
      loads.wire_bytes[loads.index(link, traffic_class)] += bytes * fraction * pools_.share(link);
  }
}

}  // namespace closim::packet
