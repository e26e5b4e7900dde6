// Every shortest path of a generated Clos, computed from its shape with no tables.
#pragma once

#include "topology/clos_shape.hpp"
#include "topology/routing/router.hpp"

namespace closim {

class ClosRouter final : public Router {
 public:
  ClosRouter(const Fabric& fabric, const ClosShape& shape, bool sprays)
      : Router(fabric, sprays), tiers_(shape.tiers) {}

  [[nodiscard]] std::span<const LinkId> next_links(NodeId at, EndpointId destination) const override;

 private:
  std::vector<ClosTier> tiers_;
};

}  // namespace closim
