// Forwards by the tables that a subnet manager has filled.
#pragma once

#include "topology/routing/engine.hpp"
#include "topology/routing/router.hpp"

namespace closim::inline routing {

class TableRouter final : public Router {
 public:
  // One output for each subnet.
  TableRouter(const Fabric& fabric, const Health& health, std::vector<Subnet> subnets,
              std::vector<EngineOutput> outputs);

  [[nodiscard]] std::uint32_t lane(EndpointId source, Destination destination) const override;
  [[nodiscard]] const std::vector<Subnet>& subnets() const { return subnets_; }
  [[nodiscard]] const ForwardingTables& tables(std::size_t plane) const { return outputs_[plane].tables; }

 private:
  [[nodiscard]] std::span<const LinkId> next_links(NodeId at, Destination destination) const override;
  [[nodiscard]] Lid lid_of(Destination destination) const {
    return lid_of_[destination.endpoint] + (destination.queue_pair & (subnets_[0].lids_per_port() - 1));
  }

  std::vector<Subnet> subnets_;
  std::vector<EngineOutput> outputs_;
  IdVector<NodeId, SwitchId> switch_of_;
  IdVector<EndpointId, Lid> lid_of_;  // invalid for a port that is down
};

}  // namespace closim::inline routing
