// What every routing gives the engines: a switch's next links toward a destination, and from those a path.
#pragma once

#include <span>
#include <vector>

#include "topology/fabric.hpp"

namespace closim {

class Router {
 public:
  Router(const Fabric& fabric, bool sprays) : fabric_(fabric), sprays_(sprays) {}
  Router(const Router&) = delete;
  Router& operator=(const Router&) = delete;
  virtual ~Router() = default;

  // The equally good links out of switch `at`, which is not the destination's leaf. Empty if there is no
  // route.
  [[nodiscard]] virtual std::span<const LinkId> next_links(NodeId at, EndpointId destination) const = 0;

  // Appends the links from one endpoint to the other. Each switch hashes `flow` to choose among its next
  // links. Throws a StuckError if there is no route.
  void append_path(EndpointId source, EndpointId destination, std::uint64_t flow,
                   std::vector<LinkId>& path) const;

  // Whether a flow's packets spread over all next links, so that a path is only a sample of its way.
  [[nodiscard]] bool sprays() const { return sprays_; }
  [[nodiscard]] const Fabric& fabric() const { return fabric_; }

 private:
  const Fabric& fabric_;
  bool sprays_;
};

}  // namespace closim
