// The links that a queue pair's packets can take. Those that spraying loads alike count as one *trunk*, which
// link_pools.hpp finds.
#pragma once

#include "sim/packet/queue_pair.hpp"

namespace closim::packet {

class PairLinks {
 public:
  struct Trunks {
    std::vector<LinkPools::Part> data;
    std::vector<LinkId> answers;
    double hops = 0;  // of a data packet
  };

  PairLinks(std::shared_ptr<const Router> router, Health health);

  Trunks trunks_of(const QueuePair& pair);
  [[nodiscard]] LinkId trunk_of(LinkId link) const { return pools_.pool_of(link); }
  [[nodiscard]] std::span<const LinkId> links_of(LinkId trunk) const {
    return std::span(links_).subspan(first_link_[trunk], first_link_[trunk + 1] - first_link_[trunk]);
  }
  // In bytes a second.
  [[nodiscard]] double capacity(LinkId trunk) const;
  // Adds bytes that were sent on these trunks to their links' loads.
  void count(const Trunks& trunks, std::uint32_t traffic_class, double bytes, LinkLoads& loads) const;

 private:
  void append_trunks(EndpointId source, Destination destination, std::uint32_t flow, double fraction,
                     std::vector<LinkPools::Part>& parts);

  std::shared_ptr<const Router> router_;
  Health health_;
  LinkPools pools_;
  std::vector<LinkId> links_;  // trunk by trunk
  IdVector<LinkId, std::uint32_t> first_link_;
  LinkPools::Scratch scratch_;
  std::vector<LinkId> path_;
};

}  // namespace closim::packet
