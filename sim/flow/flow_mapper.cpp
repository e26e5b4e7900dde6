#include "sim/flow/flow_mapper.hpp"

#include <algorithm>
#include <bit>

namespace closim {

FlowMapper::Demand FlowMapper::map(std::span<const Edge> edges, std::vector<Use>& uses) {
  Demand demand;
  unmerged_.clear();
  for (const Edge& edge : edges) add_edge(edge, demand, unmerged_);
  if (edges.size() > 1 || network_.edges.stripes(edges[0]) > 1 || !network_.one_path()) merge(unmerged_);
  uses.assign(unmerged_.begin(), unmerged_.end());
  for (Use& use : uses) {
    use.weight /= demand.bytes;
    if (use.link >= fabric_.host_links().last) continue;
    demand.line_rate = std::min(demand.line_rate, network_.capacities[use.link] / use.weight);
  }
  if (demand.bytes > 0) demand.cap *= demand.bytes;
  demand.latency /= static_cast<double>(edges.size());
  return demand;
}

inline void FlowMapper::add_use(LinkId pool, double bytes, Demand& demand, std::vector<Use>& uses) const {
  if (!network_.network.health.perfect() && network_.capacities[pool] == 0) demand.blocked = true;
  if (bytes > 0) uses.emplace_back(pool, bytes);
}

// Weights are in bytes until the largest edge is known.
void FlowMapper::add_edge(const Edge& edge, Demand& demand, std::vector<Use>& uses) {
  if (edge.source == edge.destination) return;
  const Transport& transport = network_.transport();
  const bool crosses = network_.edges.crosses_fabric(edge);
  const double wire = (crosses ? transport.wire_bytes(edge.bytes) : edge.bytes).real();
  const std::uint32_t stripes = network_.edges.stripes(edge);
  Time slowest;
  for (std::uint32_t stripe = 0; stripe < stripes; ++stripe) {
    path_.clear();
    if (!network_.edges.append_path(edge, stripe, path_)) {
      demand.blocked = true;
      continue;
    }
    Time delay;
    for (const LinkId link : path_) {
      const bool nvlink = fabric_.is_nvlink(link);
      if (transport.wire_delays && !nvlink) delay += fabric_.delay(link);
      if (link < fabric_.host_links().last) {
        add_use(link, (nvlink ? edge.bytes.real() : wire) / stripes, demand, uses);
      } else if (network_.pools && network_.one_path()) {
        add_use(network_.pools->pool_of(link), wire / stripes, demand, uses);
      }
    }
    if (crosses && !network_.one_path()) {
      const LinkId first =
          *std::ranges::find_if(path_, [&](LinkId link) { return !fabric_.is_nvlink(link); });
      parts_.clear();
      network_.pools->spread(fabric_.to(first), endpoint_of(path_.back()), scratch_, parts_);
      for (const LinkPools::Part& part : parts_)
        add_use(part.pool, part.fraction * wire / stripes, demand, uses);
    }
    slowest = std::max(slowest, delay);
  }
  if (crosses && transport.window)
    demand.cap = std::min(demand.cap, stripes * transport.stream_rate(slowest * 2) / wire);
  demand.bytes = std::max(demand.bytes, wire);
  demand.latency += (crosses ? transport.message_cost + slowest : transport.scale_up.latency).real();
}

// Adds up the uses of each link, through an open-addressed table of their places.
void FlowMapper::merge(std::vector<Use>& uses) {
  constexpr std::uint32_t empty = LinkId::none;
  const std::uint32_t slots = std::bit_ceil(2 * size32(uses));
  table_.assign(slots, empty);
  std::uint32_t kept = 0;
  for (const Use& use : uses) {
    auto slot = static_cast<std::uint32_t>(std::uint64_t{use.link.value * 0x9E3779B1U} * slots >> 32U);
    while (table_[slot] != empty && uses[table_[slot]].link != use.link) slot = (slot + 1) & (slots - 1);
    if (table_[slot] == empty) {
      table_[slot] = kept;
      uses[kept++] = use;
    } else {
      uses[table_[slot]].weight += use.weight;
    }
  }
  uses.resize(kept);
}

}  // namespace closim
