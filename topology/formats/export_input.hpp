// What every export is given, and the names that they share.
#pragma once

#include <functional>
#include <string>

#include "topology/formats/text_sink.hpp"
#include "topology/routing/routing_spec.hpp"
#include "topology/topology.hpp"

namespace closim {

struct ExportInput {
  const Topology& topology;
  const FabricSpec& spec;
  const RoutingSpec& routing;
  Warnings& warnings;
  // A format of many files calls this before it writes each.
  std::function<void(const std::string& name)> next_file;
};

// Of a host or a switch: letters, digits and dashes, and unique in the fabric. An adapter goes by its host's.
std::string device_name(const Fabric& fabric, NodeId node);

// Calls visit(id, cable) for each cable of the compute fabric.
template <class Visit>
void for_each_network_cable(const Fabric& fabric, const Visit& visit) {
  for (const CableId id : fabric.cables().ids()) {
    if (!fabric.is_nvlink(up_link(id))) visit(id, fabric.cables()[id]);
  }
}

}  // namespace closim
