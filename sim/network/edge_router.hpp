// Finds the links between two GPUs: which NICs a message uses, whether it hops over NVLink first, and each
// queue pair's path.
#pragma once

#include "sim/network/network_spec.hpp"
#include "topology/routing/router.hpp"

namespace closim::inline network {

class EdgeRouter {
 public:
  struct Route {
    EndpointId source;
    Destination destination;
    std::uint32_t flow = 0;  // what switches hash
    GpuId relay = {};        // whose NIC it leaves by
    bool detoured = false;   // a fault has moved it
  };
  struct Share {
    Bytes bytes;
    std::vector<LinkId> links;  // of all its queue pairs, each once; none when sprayed
  };

  EdgeRouter(const Router& router, const NetworkSpec& network, std::uint64_t seed);

  [[nodiscard]] bool crosses_fabric(const Edge& edge) const {
    return fabric_.terminal(edge.source).domain != fabric_.terminal(edge.destination).domain;
  }
  // Of the end that has more.
  [[nodiscard]] std::uint32_t ports(const Edge& edge) const {
    if (!crosses_fabric(edge)) return 1;
    return std::max(fabric_.terminal(edge.source).endpoints.size(),
                    fabric_.terminal(edge.destination).endpoints.size());
  }
  // A message is cut into stripes: one for each queue pair of each channel, on each port. Stripe s is on port
  // s % ports(). Queue pairs that take the same way and have no window make one stripe.
  [[nodiscard]] std::uint32_t stripes(const Edge& edge) const {
    return crosses_fabric(edge) ? ports(edge) * queue_pairs_ * (channels_differ_ ? edge.channels : 1U) : 1;
  }
  // Whether each port takes what it can carry. If not, the stripes are equal.
  [[nodiscard]] bool spreads(const Edge& edge) const { return spreads_ && ports(edge) > 1; }
  // Appends nothing for an edge from a GPU to itself, and returns false if there is no route. Unless the edge
  // spreads, a stripe whose port has no route first tries the GPU's other ports.
  bool append_path(const Edge& edge, std::uint32_t stripe, std::vector<LinkId>& path,
                   Route* route = nullptr) const;
  // The port by which a GPU sends into a plane, and the GPU that owns it: `own`, or else another of its
  // host's. A slice reaches that over PCIe and so is its own relay.
  [[nodiscard]] std::pair<EndpointId, GpuId> port_in_plane(GpuId gpu, EndpointId own,
                                                           std::uint16_t plane) const;
  // What the slower of a route's two ports can carry, in bits a second.
  [[nodiscard]] double port_rate(const Route& route, const Health& health) const {
    return std::min(health.bits_per_second(fabric_, up_link(route.source)),
                    health.bits_per_second(fabric_, up_link(route.destination.endpoint)));
  }

  // The edge as `--flows` lists it: one share for each set of its channels that cross the same links.
  [[nodiscard]] std::vector<Share> shares(const Edge& edge) const;
  // Why the edge has no route, or nothing if it has one.
  [[nodiscard]] std::string explain(const Edge& edge) const;

  [[nodiscard]] const Router& router() const { return *router_; }
  // The same routing under another health.
  void set_router(const Router& router) { router_ = &router; }

 private:
  [[nodiscard]] Route route_for(const Edge& edge, std::uint32_t stripe, std::uint32_t attempt) const;
  bool try_route(const Edge& edge, Route& route, std::uint32_t shift, std::vector<LinkId>& path) const;
  [[nodiscard]] bool has_matching_ports(const Edge& edge) const;
  void leave_by_matching_port(const Edge& edge, Route& route) const;
  void leave_by_nearest_port(Route& route, const Gpu& to) const;
  // The GPU of the same host that has this port. Invalid if NVLink does not lead there.
  [[nodiscard]] GpuId relay_for(GpuId gpu, EndpointId port) const;
  void append_nvlink(GpuId from, GpuId to, std::vector<LinkId>& path) const;

  const Router* router_;
  const Fabric& fabric_;
  std::uint32_t queue_pairs_;
  bool channels_differ_;
  bool paths_differ_;  // in a generated Clos, one path between two leaves stands for all sprayed flows'
  bool spreads_;
  bool pxn_;
  std::uint64_t seed_;
};

}  // namespace closim::inline network
