#include "workloads/program/host_links.hpp"

namespace closim::inline program {

HostLinks::HostLinks(const Fabric& fabric, const MessageCosts& costs, const Phase& phase)
    : fabric_(fabric), costs_(costs), phase_(phase), library_(phase.library) {
  if (!phase.transfers.empty()) seconds_.reserve(4 * phase.edges_of(phase.transfers.front()).size());
  for (const Transfer& transfer : phase.transfers) {
    Summary& summary = transfers_.emplace_back();
    for (const Edge& edge : phase.edges_of(transfer)) {
      summary.crossing += add(edge, transfer) ? 1 : 0;
      summary.largest_edge = std::max(summary.largest_edge, edge.bytes);
    }
    largest_edge_ = std::max(largest_edge_, summary.largest_edge);
  }
}

float HostLinks::sending_alone(std::size_t index) const {
  return static_cast<float>((phase_.transfers[index].paced ? busiest_ : slowest_edge_) *
                            (transfers_[index].largest_edge / largest_edge_));
}

bool HostLinks::add(const Edge& edge, const Transfer& transfer) {
  const Gpu& from = fabric_.terminal(edge.source);
  const Gpu& to = fabric_.terminal(edge.destination);
  const double bytes = library_.expanded(edge.bytes).real();
  const auto load_nvlink = [&](LinkId link, double share) {
    load(link, share * (bytes * library_.nvlink_load /
                        (fabric_.type(link).speed.bytes_per_second() * costs_.scale_up.efficiency)));
  };
  if (from.domain == to.domain) {
    fabric_.for_each_nvlink(edge.source, edge.destination, edge.mesh_peers, load_nvlink);
    return false;
  }
  const LinkId in = down_link(to.endpoints.first);
  const double on_nic = bytes * library_.nic_load /
                        (costs_.goodput * fabric_.type(in).speed.bytes_per_second() * to.endpoints.size());
  const auto rail = [this](const Gpu& gpu) { return fabric_.place_of(gpu.host, gpu.endpoints.first); };
  load(in, on_nic);
  busiest_ = std::max(busiest_, bytes * library_.seconds_per_byte(edge, costs_.path * 2));
  const double least =
      costs_.limits.least_seconds(library_.expanded(edge.bytes), bytes / costs_.goodput,
                                  static_cast<double>(transfer.messages()) * library_.repeats,
                                  to.endpoints.size() * edge.channels * costs_.queue_pairs);
  if (least > 0) load(connection_seconds_[connection_of(edge)], least);
  if (edge.exit != Exit::on_rail || !from.nvlink.valid() || rail(from) == rail(to)) {
    load(up_link(from.endpoints.first), on_nic);
  } else if (!from.mesh) {
    load_nvlink(up_link(from.nvlink), 1);
  } else {
    const IdRange<GpuId> own = fabric_.hosts()[from.host].gpus;
    const GpuId relay =
        own.first + (edge.destination.value - fabric_.hosts()[to.host].gpus.first.value) % own.size();
    fabric_.for_each_nvlink(edge.source, relay, edge.mesh_peers, load_nvlink);
  }
  return true;
}

}  // namespace closim::inline program
