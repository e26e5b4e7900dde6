// What every export is given, and the names that they share.
#pragma once

#include <functional>
#include <string>

#include "base/text_sink.hpp"
#include "topology/builders/topology.hpp"
#include "topology/routing/routing_spec.hpp"

namespace closim {

struct ExportInput {
  const Topology& topology;
  const FabricSpec& spec;
  const RoutingSpec& routing;
  Warnings& warnings;
  // A format of many files calls this before it writes each.
  std::function<void(const std::string& name)> next_file;
};

// A unique name of letters, digits and dashes for a host or a switch. An adapter gets its host's name.
std::string device_name(const Fabric& fabric, NodeId node);

// switch, host, or adapter for one that is in no host.
std::string_view device_kind(const Fabric& fabric, NodeId node);

// The number of the port that a link leaves by, from 1, among all of its switch's or host's after breakout.
std::uint32_t logical_port(const Fabric& fabric, LinkId link);

}  // namespace closim
