#include "sim/operations/parts.hpp"

#include "topology/plan/cabling.hpp"

namespace closim::inline operations {
namespace {

constexpr std::uint32_t no_transceiver = ~0U;

}  // namespace

Parts::Parts(const Cluster& cluster, const FailureSpec& spec)
    : fabric_(cluster.fabric()), switches_(fabric_.switch_count()) {
  if (spec.mtbf[PartKind::transceiver] < Duration::never() ||
      (spec.file &&
       std::ranges::count(spec.file->failures, PartKind::transceiver, &RecordedFailure::kind) > 0))
    find_transceivers(cluster);
}

// A cage's links are neighbors among its device's ports.
void Parts::find_transceivers(const Cluster& cluster) {
  const Cabling cabling(cluster.topology(), cluster.spec().fabric.media);
  transceiver_of_.assign(fabric_.links().size(), no_transceiver);
  for (const NodeId node : fabric_.nodes().ids()) {
    CageId last;
    for (const LinkId link : fabric_.links_from(node)) {
      if (fabric_.is_nvlink(link)) continue;
      const CageId cage = cabling.cages().of(link);
      if (cage != last && !cabling.optics_in(cage)) continue;
      if (cage != last) first_lane_.push_back(first_lane_.back());
      last = cage;
      transceiver_of_[link] = count(PartKind::transceiver) - 1;
      lanes_.push_back(cable_of(link));
      ++first_lane_.back();
    }
  }
}

std::uint32_t Parts::count(PartKind kind) const {
  switch (kind) {
    case PartKind::host: return size32(fabric_.hosts());
    case PartKind::transceiver: return size32(first_lane_) - 1;
    case PartKind::network_switch: return switches_;
    case PartKind::link:
    case PartKind::flap: break;
  }
  return fabric_.endpoints().size() + fabric_.switch_cables().size();
}

// Links are numbered as cables are, without NVLink.
std::vector<CableId> Parts::cables_of(Part part) const {
  if (part.kind == PartKind::host) return {};
  if (part.kind == PartKind::transceiver)
    return {lanes_.begin() + first_lane_[part.index], lanes_.begin() + first_lane_[part.index + 1]};
  if (part.kind == PartKind::network_switch) {
    std::vector<CableId> cables;
    std::ranges::transform(fabric_.links_from(NodeId{part.index}), std::back_inserter(cables),
                           [](LinkId link) { return cable_of(link); });
    return cables;
  }
  const std::uint32_t ports = fabric_.endpoints().size();
  return {part.index < ports ? CableId{part.index} : fabric_.switch_cables().first + (part.index - ports)};
}

std::optional<Part> Parts::at(PartKind kind, LinkId link) const {
  if (kind == PartKind::transceiver)
    return transceiver_of_[link] == no_transceiver ? std::nullopt
                                                   : std::optional(Part{kind, transceiver_of_[link]});
  const std::uint32_t cable = cable_of(link).value;
  return Part{kind, fabric_.is_host_link(link)
                        ? cable
                        : cable - fabric_.switch_cables().first.value + fabric_.endpoints().size()};
}

}  // namespace closim::inline operations
