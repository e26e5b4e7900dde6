// Warns of what looks wrong in an imported fabric, such as missing or slow cables and unnamed hosts.
#include "topology/import/inventory.hpp"

#include "base/format.hpp"

namespace closim::inline imports {
namespace {

std::string describe(const Fabric& fabric, CableId cable) {
  const LinkId link = up_link(cable);
  return fmt::format("'{}' port {} to '{}'", fabric.name(fabric.to(link)), fabric.port(reverse(link)),
                     fabric.name(fabric.from(link)));
}

void report_missing_cables(const Fabric& fabric, std::uint32_t tier, Warnings& warnings) {
  std::map<NodeId, std::uint32_t> uplinks;
  for (const CableId id : fabric.switch_cables()) {
    const Cable& cable = fabric.cables()[id];
    if (fabric.nodes()[cable.end[0]].tier == tier && fabric.nodes()[cable.end[1]].tier > tier)
      ++uplinks[cable.end[0]];
  }
  if (uplinks.empty()) return;
  std::map<std::uint32_t, std::uint32_t> switches_with;
  for (const auto& [node, count] : uplinks) ++switches_with[count];
  const std::uint32_t usual = most_common(switches_with);
  std::uint64_t missing = 0;
  std::vector<std::string> short_of;
  for (const auto& [node, count] : uplinks) {
    if (count >= usual) continue;
    missing += usual - count;
    short_of.push_back(fmt::format("'{}' has {}", fabric.name(node), count));
  }
  if (missing == 0) return;
  warnings.add("missing-cables",
               fmt::format("{} may be missing. A {} switch usually has {}, but {}.",
                           format_count(missing, fabric.cable_tier_name(tier + 1) + " cable"),
                           switch_tier_name(tier), format_count(usual, "uplink"), first_few(short_of)));
}

void report_slow_cables(const Fabric& fabric, std::uint32_t tier, Warnings& warnings) {
  std::map<BitRate, std::uint32_t> speeds;
  std::vector<CableId> cables;
  for (const CableId cable : fabric.cables().ids()) {
    if (fabric.type(up_link(cable)).tier != static_cast<int>(tier)) continue;
    // Storage and login nodes may well have slower links.
    if (tier == 0 && !fabric.nodes()[fabric.from(up_link(cable))].host.valid()) continue;
    cables.push_back(cable);
    ++speeds[fabric.type(up_link(cable)).speed];
  }
  if (cables.empty()) return;
  const BitRate usual = most_common(speeds);
  std::vector<std::string> slow;
  for (const CableId cable : cables) {
    const BitRate speed = fabric.type(up_link(cable)).speed;
    if (speed < usual)
      slow.push_back(fmt::format("{} at {}", describe(fabric, cable), format_rate(speed.real())));
  }
  if (slow.empty()) return;
  warnings.add("slow-cables",
               fmt::format("{} slower than the usual {}: {}.",
                           format_count(slow.size(), fabric.cable_tier_name(tier) + " cable is",
                                        fabric.cable_tier_name(tier) + " cables are"),
                           format_rate(usual.real()), first_few(slow)));
}

void report_cables(const Inventory& inventory, const Fabric& fabric, Warnings& warnings) {
  for (std::uint32_t tier = 0; tier < fabric.cable_tiers(); ++tier) {
    report_missing_cables(fabric, tier, warnings);
    report_slow_cables(fabric, tier, warnings);
  }
  std::vector<std::string> loops;
  for (const CableId cable : fabric.switch_cables()) {
    if (fabric.from(up_link(cable)) == fabric.to(up_link(cable))) loops.push_back(describe(fabric, cable));
  }
  if (!loops.empty()) {
    warnings.add("loopback-cables",
                 fmt::format("No route uses the {} from a switch to itself: {}.",
                             format_count(loops.size(), "loopback cable"), first_few(loops)));
  }
  if (inventory.back_to_back_cables > 0) {
    warnings.add("adapter-to-adapter", fmt::format("Left out: {} between two adapters.",
                                                   format_count(inventory.back_to_back_cables, "cable")));
  }
  const auto unrated =
      std::ranges::count_if(inventory.dump.cables, [](const Dump::Cable& cable) { return !cable.speed; });
  if (unrated > 0) {
    warnings.add("unknown-speed", fmt::format("The file gives no known speed for {}, so {} is assumed.",
                                              format_count(static_cast<std::uint64_t>(unrated), "cable"),
                                              format_rate(inventory.usual_speed.real())));
  }
}

void report_hosts(const Inventory& inventory, const Fabric& fabric, Warnings& warnings) {
  std::vector<DumpNodeId> unnamed;
  for (const auto* const hosts : {&inventory.hosts, &inventory.other_hosts}) {
    for (const Inventory::Host& host : *hosts) {
      if (!host.named) unnamed.insert(unnamed.end(), host.adapters.begin(), host.adapters.end());
    }
  }
  if (!unnamed.empty()) {
    warnings.add(
        "unnamed-adapters",
        fmt::format("No host name stands in the description of {}, such as {}. Each card counts as a host.",
                    format_count(unnamed.size(), "adapter"),
                    quote(inventory.dump.nodes[unnamed[0]].description)));
  }
  const auto unaddressed = std::ranges::count_if(
      fabric.identities().ports, [](const Identities::OfPort& port) { return !port.lid.valid(); });
  if (unaddressed > 0) {
    warnings.add("missing-lids",
                 fmt::format("The file gives no LID for {}, so the subnet manager assigns new ones.",
                             format_count(static_cast<std::uint64_t>(unaddressed), "adapter port")));
  }
}

}  // namespace

void report_anomalies(const Inventory& inventory, const Fabric& fabric, Warnings& warnings) {
  warnings.add(inventory.warnings);
  // A design may be as uneven as its author likes.
  if (fabric.from_graph()) return;
  if (fabric.planes() > 1) {
    warnings.add(
        "separate-subnets",
        fmt::format(
            "The file holds {} separate subnets. Each is a plane, and no traffic crosses between them.",
            fabric.planes()));
  }
  report_cables(inventory, fabric, warnings);
  report_hosts(inventory, fabric, warnings);
}

}  // namespace closim::inline imports
