#include "topology/formats/export_input.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace closim {

std::string device_name(const Fabric& fabric, NodeId node) {
  const Node& part = fabric.nodes()[node];
  if (fabric.from_graph()) return fabric.identities().nodes[node].device;
  if (!fabric.imported()) {
    if (part.host.valid()) return fmt::format("host{}", part.host.value);
    std::string name = fabric.name(node);
    std::ranges::replace(name, '/', '-');
    return name;
  }
  // A real host's name is the first word of its adapters' descriptions. A switch's GUID keeps it unique.
  const NodeId named =
      part.host.valid() ? fabric.adapter_of(fabric.hosts()[part.host].endpoints.first) : node;
  std::string name = fabric.description(named);
  const bool shared = name != fabric.name(named);
  if (part.host.valid()) name = name.substr(0, name.find(' '));
  name = dashed_name(name);
  return part.host.valid() && !shared && !name.empty()
             ? name
             : fmt::format("{}-{:x}", name.empty() ? "node" : name.substr(0, 40), fabric.guid(named));
}

std::string_view device_kind(const Fabric& fabric, NodeId node) {
  return fabric.is_switch(node) ? "switch" : fabric.nodes()[node].host.valid() ? "host" : "adapter";
}

std::uint32_t logical_port(const Fabric& fabric, LinkId link) {
  const HostId host = fabric.nodes()[fabric.from(link)].host;
  return host.valid() ? endpoint_of(link).value - fabric.hosts()[host].endpoints.first.value + 1
                      : fabric.port(link);
}

}  // namespace closim
