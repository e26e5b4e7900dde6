// How a fabric is to be routed, with the `subnet_manager` part of a scenario.
#pragma once

#include "base/section.hpp"
#include "topology/routing/lfts.hpp"

namespace closim::inline routing {

struct SubnetManagerSpec {
  bool enabled = true;
  std::uint32_t lmc = 0;
  std::uint32_t virtual_lanes = 8;
  std::optional<std::set<Guid>> roots;
  std::optional<std::set<Guid>> compute_nodes;
  std::shared_ptr<const TableFile> tables;
  std::vector<std::filesystem::path> files;
  Location where;
};

struct RoutingSpec {
  std::string name = "ecmp";
  bool polarized = false;      // all switches hash alike
  bool infiniband = false;     // so ports need a subnet manager, and LIDs are limited
  bool senders_steer = false;  // around weak paths, so that spraying loads links as adaptive routing does
  SubnetManagerSpec manager = {};
};

const Schema& subnet_manager_schema();
SubnetManagerSpec read_subnet_manager(Section section);

}  // namespace closim::inline routing
