#include "topology/plan/cages.hpp"

namespace closim::inline plan {

Cages::Cages(const Topology& topology)
    : topology_(topology), fabric_(topology.fabric), positions_(fabric_.links().size()) {
  for (const NodeId id : fabric_.nodes().ids()) {
    if (fabric_.is_switch(id)) cage_switch_ports(id);
    if (fabric_.nodes()[id].kind == NodeKind::adapter) cage_adapter_ports(id);
  }
}

// `cage` counts from 0, and never falls for one node.
Cage& Cages::put_in_cage(LinkId link, std::uint32_t cage, std::uint32_t index, bool shared) {
  const Cage wanted{fabric_.from(link), static_cast<std::uint16_t>(cage + 1)};
  if (cages_.empty() || cages_.back().node != wanted.node || cages_.back().number != wanted.number)
    cages_.add(wanted);
  positions_[link] = {CageId{size32(cages_) - 1}, static_cast<std::uint16_t>(index), shared};
  return cages_.back();
}

void Cages::cage_switch_ports(NodeId node) {
  const SwitchSpec& box = topology_.models.switch_of(fabric_.nodes()[node]);
  // A real fabric's dump numbers the ports as they are, and some of its links run below their speed.
  const bool splits = !fabric_.imported() || fabric_.from_graph();
  std::uint32_t port = 0;
  std::uint32_t in_port = 0;
  std::uint32_t in_cage = 0;
  std::uint32_t breakout = 1;
  const auto advance = [&] {
    ++in_cage;
    ++in_port;
    if (in_port < breakout) return;
    in_port = 0;
    ++port;
    if (port % box.ports_per_cage == 0) in_cage = 0;
  };
  std::uint32_t next_number = 1;
  BitRate speed;
  SiteId site = fabric_.nodes()[node].site;
  for (const LinkId link : fabric_.links_from(node)) {
    const BitRate own = fabric_.type(link).speed;
    const auto own_breakout = static_cast<std::uint32_t>(
        splits ? std::clamp<std::uint64_t>(box.breakout(own), 1, most_links_per_switch) : 1);
    if (next_number == 1) breakout = own_breakout;
    // Logical ports with no cable are split like the one before them.
    for (; next_number < fabric_.port(link); ++next_number) advance();
    while (own != speed && in_port > 0 && speed != BitRate{}) advance();
    const SiteId far_site = fabric_.nodes()[fabric_.to(link)].site;
    while (far_site != site && in_cage > 0) advance();
    site = far_site;
    speed = own;
    breakout = own_breakout;
    Cage& cage = put_in_cage(link, port / box.ports_per_cage, in_cage, breakout * box.ports_per_cage > 1);
    cage.breakout = std::max(cage.breakout, static_cast<std::uint16_t>(breakout));
    cage.speed = std::max(cage.speed, own * breakout * box.ports_per_cage);
    advance();
    ++next_number;
  }
}

void Cages::cage_adapter_ports(NodeId node) {
  const Node& adapter = fabric_.nodes()[node];
  const HostSpec& host = topology_.models.host_of(adapter);
  const std::uint32_t each = adapter.host.valid() ? divide_up(host.ports_per_nic, host.nic_cages()) : 1;
  CLOSIM_ASSERT(each > 0);
  for (const LinkId link : fabric_.links_from(node)) {
    const std::uint32_t port = fabric_.port(link) - 1U;
    Cage& cage = put_in_cage(link, port / each, port % each, each > 1);
    cage.breakout = static_cast<std::uint16_t>(each);
    cage.speed = fabric_.type(link).speed * each;
  }
}

std::string Cages::interface_name(LinkId link) const {
  if (const auto& given = fabric_.identities().port_names; given.contains(link)) return given.at(link);
  const CagePosition& position = positions_[link];
  const std::uint16_t cage = cages_[position.cage].number;
  return position.shared ? fmt::format("swp{}s{}", cage, position.index) : fmt::format("swp{}", cage);
}

std::string Cages::port_name(LinkId link) const {
  const Node& node = fabric_.nodes()[fabric_.from(link)];
  if (node.host.valid()) return fmt::format("nic{}/{}", node.index, fabric_.port(link));
  if (node.kind != NodeKind::network_switch) return std::to_string(fabric_.port(link));
  if (topology_.models.switch_of(node).protocol == Protocol::ethernet ||
      fabric_.identities().port_names.contains(link))
    return interface_name(link);
  if (fabric_.imported() && !fabric_.from_graph()) return std::to_string(fabric_.port(link));
  const CagePosition& position = positions_[link];
  const std::uint16_t cage = cages_[position.cage].number;
  return position.shared ? fmt::format("{}/{}", cage, position.index + 1) : std::to_string(cage);
}

}  // namespace closim::inline plan
