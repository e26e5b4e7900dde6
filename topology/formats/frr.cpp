// An FRRouting configuration for each switch: unnumbered eBGP between switches, with RFC 7938's AS numbers.

#include "base/format.hpp"
#include "topology/formats/exports.hpp"
#include "topology/plan/cages.hpp"

namespace closim::inline formats {
namespace {

// The private ranges of RFC 6996.
constexpr std::uint32_t first_short_asn = 64'512;
constexpr std::uint32_t short_asns = 1023;
constexpr std::uint32_t first_long_asn = 4'200'000'000;

// The limit in Debian's build of FRR.
constexpr std::size_t most_ecmp_paths = 256;

// As RFC 7938, section 5.2: one ASN for each leaf, one for a pod's spines and one for a plane's top tier.
IdVector<NodeId, std::uint32_t> plan_asns(const Fabric& fabric) {
  std::map<std::pair<int, std::uint32_t>, std::uint32_t> numbers;  // from the top down
  const auto owner = [&](NodeId id) {
    const Node& node = fabric.nodes()[id];
    return std::pair(-node.tier, node.tier == 0 ? id.value : node.block.value);
  };
  for (const NodeId id : fabric.switches()) numbers[owner(id)];
  std::uint32_t next = numbers.size() <= short_asns ? first_short_asn : first_long_asn;
  for (auto& [block, number] : numbers) {
    number = next;
    ++next;
  }
  IdVector<NodeId, std::uint32_t> asns(fabric.nodes().size());
  for (const NodeId id : fabric.switches()) asns[id] = numbers[owner(id)];
  return asns;
}

// It names the switch's file too.
bool is_hostname(std::string_view name) {
  constexpr std::size_t longest = 200;
  return has_only(name.substr(0, 1), "") && has_only(name, "-_.") && name.size() <= longest;
}

std::string dotted(std::uint32_t address) {
  return fmt::format("{}.{}.{}.{}", address >> 24U, address >> 16U & 255U, address >> 8U & 255U,
                     address & 255U);
}

// Each leaf's hosts get an equal subnet of 10.0.0.0/8.
unsigned subnet_bits(const Fabric& fabric, const Location& where) {
  std::map<NodeId, std::uint32_t> ports;
  std::uint32_t most = 0;
  for (const EndpointId endpoint : fabric.endpoints()) ++ports[fabric.leaf_of(endpoint)];
  for (const auto& [leaf, count] : ports) most = std::max(most, count);
  const auto bits = static_cast<unsigned>(std::bit_width(most + 2));
  if (ports.size() << bits > 1U << 24U)
    throw InputError(where, fmt::format("the subnets of {} do not fit 10.0.0.0/8; export a smaller fabric",
                                        format_count(ports.size(), "leaf", "leaves")));
  return bits;
}

}  // namespace

void write_frr(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  if (input.spec.hardware.protocol == Protocol::infiniband)
    input.warnings.add("export-bgp-on-infiniband",
                       "InfiniBand switches do not run BGP. The files are for the same wiring on Ethernet.");
  const IdVector<NodeId, std::uint32_t> asns = plan_asns(fabric);
  const ExportNames name_of(fabric, is_hostname);
  const Cages cages(input.topology);
  const unsigned bits = subnet_bits(fabric, input.spec.size_at);
  std::uint32_t subnet = 10U << 24U;
  constexpr std::uint32_t first_router_id = 172U << 24U | 16U << 16U | 1U;
  for (const NodeId id : fabric.switches()) {
    const std::string name = name_of(id);
    input.next_file(name + ".conf");
    const std::span<const LinkId> links = fabric.links_from(id);
    write(fmt::format(
        "frr defaults datacenter\nhostname {}\n!\nrouter bgp {}\n bgp router-id {}\n bgp bestpath as-path "
        "multipath-relax\n neighbor fabric peer-group\n neighbor fabric remote-as external\n",
        name, asns[id], dotted(first_router_id + id.value)));
    for (const LinkId link : links) {
      if (fabric.is_host_link(link)) continue;
      write(fmt::format(" neighbor {0} interface peer-group fabric\n neighbor {0} description {1} {2}\n",
                        cages.interface_name(link), name_of(fabric.to(link)),
                        cages.interface_name(reverse(link))));
    }
    write(fmt::format(" address-family ipv4 unicast\n  maximum-paths {}\n",
                      std::clamp<std::size_t>(links.size(), 1, most_ecmp_paths)));
    if (std::ranges::any_of(links, [&](LinkId link) { return fabric.is_host_link(link); })) {
      write(fmt::format("  network {}/{}\n", dotted(subnet), 32 - bits));
      subnet += 1U << bits;
    }
    write(fmt::format(" exit-address-family\nexit\n{}", export_signature));
  }
}

}  // namespace closim::inline formats
