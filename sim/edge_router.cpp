#include "sim/edge_router.hpp"

#include "base/hash.hpp"

namespace closim {

EdgeRouter::EdgeRouter(const Router& router, const NetworkSpec& network, std::uint64_t seed)
    : router_(router),
      fabric_(router.fabric()),
      // Queue pairs matter only through their hashes.
      queue_pairs_(router.sprays() ? 1 : network.queue_pairs),
      pxn_(network.pxn),
      seed_(stream_seed(seed, Stream::ecmp)) {}

void EdgeRouter::append_nvlink(GpuId from, GpuId to, std::vector<LinkId>& path) const {
  if (from == to) return;
  path.push_back(up_link(fabric_.gpus()[from].nvlink));
  path.push_back(down_link(fabric_.gpus()[to].nvlink));
}

bool EdgeRouter::must_change_port(const Edge& edge, EndpointId source, EndpointId destination) const {
  const Node& near = fabric_.nodes()[fabric_.leaf_of(source)];
  const Node& far = fabric_.nodes()[fabric_.leaf_of(destination)];
  if (near.plane != far.plane) return true;
  return (pxn_ || edge.on_rail) && near.index % fabric_.rails() != far.index % fabric_.rails();
}

void EdgeRouter::append_path(const Edge& edge, std::uint32_t stripe, std::vector<LinkId>& path) const {
  if (!crosses_fabric(edge)) return append_nvlink(edge.source, edge.destination, path);
  const Gpu& from = fabric_.gpus()[edge.source];
  const Gpu& to = fabric_.gpus()[edge.destination];
  const std::uint32_t port = stripe % to.endpoints.size();
  const EndpointId destination = to.endpoints.first + port;
  EndpointId source = from.endpoints.first + port % from.endpoints.size();

  // Ports with the same number in their hosts are in the same plane and on the same rail.
  const Host& host = fabric_.hosts()[from.host];
  const EndpointId matching =
      host.endpoints.first + (destination.value - fabric_.hosts()[to.host].endpoints.first.value);
  if (matching != source && matching < host.endpoints.last && must_change_port(edge, source, destination)) {
    source = matching;
    if (source < from.endpoints.first || source >= from.endpoints.last) {
      GpuId relay = host.gpus.first;
      while (fabric_.gpus()[relay].endpoints.last <= source) ++relay;
      append_nvlink(edge.source, relay, path);
    }
  }
  const std::uint64_t pair = std::uint64_t{edge.source.value} << 32U | edge.destination.value;
  router_.append_path(source, destination,
                      hash(hash(seed_, pair), std::uint64_t{edge.channel} << 32U | stripe), path);
}

}  // namespace closim
