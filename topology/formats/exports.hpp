// The formats that a fabric can be written in.
#pragma once

#include <span>
#include <string_view>

#include "topology/formats/text_sink.hpp"
#include "topology/routing/routing_spec.hpp"
#include "topology/topology.hpp"

namespace closim {

struct ExportInput {
  const Topology& topology;
  const RoutingSpec& routing;
  Warnings& warnings;
};

struct ExportFormat {
  std::string_view name;
  void (*write)(const ExportInput&, const TextSink&);
};

std::span<const ExportFormat> export_formats();

}  // namespace closim
