#include "topology/fabric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace closim {

Fabric::Fabric(FabricParts parts)
    : parts_(std::move(parts)), first_outgoing_(parts_.nodes.size() + 1), outgoing_(links().size()) {
  for (const LinkId link : links()) ++first_outgoing_[from(link).value + 1];
  std::partial_sum(first_outgoing_.begin(), first_outgoing_.end(), first_outgoing_.begin());
  std::vector<std::uint32_t> next = first_outgoing_;
  for (const LinkId link : links()) outgoing_[next[from(link).value]++] = link;
  const auto by_port = [this](LinkId a, LinkId b) { return port(a) < port(b); };
  for (const NodeId node : parts_.nodes.ids()) {
    const auto first = outgoing_.begin() + first_outgoing_[node.value];
    const auto last = outgoing_.begin() + first_outgoing_[node.value + 1];
    if (!std::is_sorted(first, last, by_port)) std::sort(first, last, by_port);
  }
  const auto between_switches = std::partition_point(
      parts_.cables.begin(), parts_.cables.end(),
      [this](const Cable& cable) { return parts_.nodes[cable.end[0]].kind != NodeKind::network_switch; });
  first_nvlink_ = up_link(cable_of(endpoints().last));
  first_switch_link_ = up_link(CableId{static_cast<std::uint32_t>(between_switches - parts_.cables.begin())});
}

std::string Fabric::name(NodeId node) const {
  const Node& n = parts_.nodes[node];
  switch (n.kind) {
    case NodeKind::gpu: return fmt::format("host{}/gpu{}", n.host.value, n.index);
    case NodeKind::adapter: return fmt::format("host{}/nic{}", n.host.value, n.index);
    case NodeKind::nvlink_switch:
      return fmt::format("{}{}/nvlink", parts_.rack_domains ? "rack" : "host", n.index);
    case NodeKind::network_switch: break;
  }
  const std::string plane = parts_.planes > 1 ? fmt::format("plane{}/", n.plane) : "";
  return fmt::format("{}{}{}", plane, switch_tier_name(n.tier), n.index);
}

std::string_view switch_tier_name(std::size_t tier) {
  constexpr std::array<std::string_view, 4> names = {"leaf", "spine", "core", "supercore"};
  return names.at(tier);
}

std::string cable_tier_name(std::size_t tier) {
  return fmt::format("{}-{}", tier == 0 ? "host" : switch_tier_name(tier - 1), switch_tier_name(tier));
}

}  // namespace closim
