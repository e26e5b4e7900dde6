// Forwards by the tables that a subnet manager has filled.
#pragma once

#include "topology/routing/router.hpp"
#include "topology/routing/subnet.hpp"

namespace closim {

class TableRouter final : public Router {
 public:
  // One set of tables for each subnet.
  TableRouter(const Fabric& fabric, const std::vector<Subnet>& subnets, std::vector<ForwardingTables> tables);

  [[nodiscard]] std::span<const LinkId> next_links(NodeId at, EndpointId destination) const override;

 private:
  std::vector<ForwardingTables> tables_;
  IdVector<NodeId, SwitchId> switch_of_;
  IdVector<EndpointId, Lid> lid_of_;
};

}  // namespace closim
