// The time that NCCL expects of each algorithm and protocol, by which it picks one for a call. It is not the
// time that the call takes: it knows nothing of the fabric, and caps some protocols far below what they
// reach.
//
// The formulas and figures are those of NCCL 2.30's src/graph/tuning.cc, for hosts whose CPUs are not AMD's.

#include "workloads/collectives/algorithms.hpp"
#include "workloads/collectives/graph_search.hpp"
#include "workloads/collectives/kernels.hpp"
#include "workloads/collectives/tuner.hpp"

namespace closim::inline collectives {
namespace {

constexpr double not_offered = std::numeric_limits<double>::infinity();
constexpr auto simple_column = static_cast<std::size_t>(NcclProtocol::simple);

// The most GB/s, by generation and by scale. The first is for the communicator, and the rest for a channel.
using Caps = std::array<std::array<double, 3>, 4>;
constexpr Caps ll_caps = {{{39, 39, 20.4}, {87.7, 39, 20.4}, {141, 39, 20.4}, {282, 39, 20.4}}};
constexpr Caps ring_ll128_caps = {{{20, 20, 20}, {20, 20, 20}, {36.7, 36.7, 36.7}, {40, 40, 40}}};
constexpr Caps tree_ll128_caps = {{{20, 20, 20}, {20, 20, 20}, {36.7, 36.7, 29}, {55.6, 31.67, 20}}};
constexpr Caps tree_caps = {{{26.5, 18.5, 10}, {24, 23.6, 17.8}, {38.7, 41.4, 36}, {70, 42.8, 24}}};
constexpr Caps nvls_tree_caps = {{{0, 0, 0}, {0, 0, 0}, {0, 57.7, 45.5}, {0, 96, 80}}};
constexpr std::array<double, 4> nvls_efficiencies = {0, 0, 0.85, 0.74};

// The tenths of its bandwidth that a tree keeps, by protocol, at 64 bytes and each doubling of that.
constexpr std::array<std::array<std::uint8_t, 23>, 3> tree_tenths = {{
    {10, 10, 10, 10, 9, 8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10},
    {10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9, 9, 10, 10},
    {9, 9, 9, 9, 9, 9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7, 8, 9, 9},
}};

std::size_t generation_of(const GpuSpec& gpu) {
  return static_cast<std::size_t>(std::ranges::count_if(
      std::array{ampere, hopper, blackwell}, [&](double least) { return gpu.compute_capability >= least; }));
}

class TuningModel {
 public:
  TuningModel(const CollectiveCall& call, const NvlinkGroups& groups)
      : call_(call),
        search_(call, groups),
        ranks_(size32(call.members)),
        nodes_(groups.count()),
        ranks_per_node_(ranks_ / nodes_),
        generation_(generation_of(call.setting.gpu)),
        scale_(std::min(nodes_, 3U) - 1) {}

  // In microseconds. It is infinite for what NCCL does not offer this communicator.
  [[nodiscard]] double time(NcclAlgorithm algorithm, NcclProtocol protocol) const {
    switch (algorithm) {
      case NcclAlgorithm::tree: return tree(protocol);
      case NcclAlgorithm::pat: return pat();
      case NcclAlgorithm::nvls: return nvls();
      case NcclAlgorithm::collnet: return collnet();
      default: return ring(protocol);
    }
  }

 private:
  // Bandwidths are in GB/s.
  [[nodiscard]] double bandwidth_of(const SearchedGraph& graph) const {
    return graph.count * (nodes_ <= 2 ? graph.inside : graph.between);
  }

  [[nodiscard]] double most_for_ll() const { return ll_caps.at(generation_).at(scale_); }

  [[nodiscard]] double sending(double algorithm_bandwidth) const {
    return algorithm_bandwidth > 0 ? call_.size.real() / 1000 / algorithm_bandwidth : not_offered;
  }

  [[nodiscard]] std::uint32_t ring_steps() const {
    switch (call_.collective.op) {
      case CollectiveOp::allreduce: return 2 * (ranks_ - 1);
      case CollectiveOp::allgather:
      case CollectiveOp::reducescatter: return ranks_ - 1;
      default: return ranks_;
    }
  }

  [[nodiscard]] double tree_depth() const { return static_cast<double>(std::bit_width(nodes_) - 1); }

  [[nodiscard]] double mid_size_share(NcclProtocol protocol) const {
    const auto& tenths = tree_tenths.at(static_cast<std::size_t>(protocol));
    const auto doublings =
        static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(call_.size.value) / 64));
    return doublings >= 1 && doublings <= tenths.size() ? tenths.at(doublings - 1) / 10.0 : 1;
  }

  [[nodiscard]] double ring(NcclProtocol protocol) const {
    const auto column = static_cast<std::size_t>(protocol);
    const SearchedGraph rings = search_.rings();
    double bus = bandwidth_of(rings);
    if (protocol == NcclProtocol::ll) bus = std::min(bus / 2, most_for_ll());
    if (protocol == NcclProtocol::ll128)
      bus = std::min(bus * 0.92, rings.count * ring_ll128_caps.at(generation_).at(scale_));
    const std::uint32_t steps = ring_steps();
    const double data = sending(bus * ranks_ / steps);
    double latency = ring_latencies.launch.at(column);
    if (call_.collective.op != CollectiveOp::allreduce && steps == ranks_) {
      // Rings that enter a node by different NICs pay for every step of a chain.
      const Latencies& hops = protocol == NcclProtocol::simple ? tree_latencies : ring_latencies;
      if (nodes_ > 1 && ranks_per_node_ > 1) return data + latency + steps * hops.network_hop.at(column);
      return data + latency +
             (nodes_ > 1 ? ring_latencies.network_hop : ring_latencies.nvlink_hop).at(column);
    }
    const double posting = nodes_ == 1 ? 0 : protocol == NcclProtocol::simple ? 3 : 1;
    const std::uint32_t crossings = steps / (ranks_ - 1) * (nodes_ - 1);
    latency += (steps - crossings) * std::max(ring_latencies.nvlink_hop.at(column), posting);
    latency += crossings * (ranks_ == nodes_ ? tree_latencies : ring_latencies).network_hop.at(column);
    const bool on_plateau = protocol == NcclProtocol::simple && nodes_ > 1 &&
                            call_.collective.op == CollectiveOp::allreduce &&
                            call_.size.value / search_.channels() / ranks_ >= 64;
    return data + latency * (!on_plateau ? 1 : generation_ == 0 ? 1.9 : 1.4);
  }

  [[nodiscard]] double tree(NcclProtocol protocol) const {
    const auto column = static_cast<std::size_t>(protocol);
    const SearchedGraph trees = search_.trees();
    double bus = std::min(bandwidth_of(trees) * 0.92, trees.count * tree_caps.at(generation_).at(scale_));
    if (protocol == NcclProtocol::ll) bus = std::min(bus / 3.8, most_for_ll());
    if (protocol == NcclProtocol::ll128)
      bus = std::min(bus * (nodes_ == 1 ? 7.0 / 9 : 120.0 / 128),
                     trees.count * tree_ll128_caps.at(generation_).at(scale_));
    if (ranks_ == nodes_) bus *= 0.85;
    return sending(bus / 2 * mid_size_share(protocol)) + tree_latencies.launch.at(column) +
           2 * ((ranks_per_node_ - 1) * tree_latencies.nvlink_hop.at(column) +
                tree_depth() * tree_latencies.network_hop.at(column));
  }

  [[nodiscard]] double pat() const {
    if (ranks_ != nodes_) return not_offered;
    return sending(bandwidth_of(search_.trees()) * pat_efficiency) + pat_latencies.launch[simple_column] +
           tree_depth() * pat_latencies.network_hop[simple_column] + ranks_ * pat_rank_microseconds;
  }

  // The algorithm bandwidth of an all-reduce, which is 0 without NVLS.
  [[nodiscard]] double nvls_bandwidth(double most_for_each_head) const {
    if (!call_.setting.costs.nvls || call_.setting.gpu.nvls_speedup == 0) return 0;
    const SearchedGraph heads = search_.nvls_heads();
    const double inside =
        2 * heads.inside * nvls_efficiencies.at(generation_) * (heads.count - 1) / heads.count;
    return heads.count * std::min(inside, most_for_each_head) * ranks_ / ring_steps();
  }

  [[nodiscard]] double nvls() const {
    const double between = search_.nvls_heads().between;
    const double in_node = 2 * switched_latencies.nvlink_hop[simple_column];
    if (nodes_ == 1) return sending(nvls_bandwidth(between)) + in_node;
    double bandwidth =
        nvls_bandwidth(std::min(between * (nodes_ == 2 ? 2 : 1), nvls_tree_caps.at(generation_).at(scale_)));
    if (call_.setting.gpu.compute_capability >= blackwell && !call_.setting.arm_cpu)
      bandwidth *= mid_size_share(NcclProtocol::simple);
    return sending(bandwidth) + in_node + 2 * tree_depth() * switched_latencies.network_hop[simple_column];
  }

  // The fabric's switches take a node's sum from NVLS, or from a chain through its GPUs.
  [[nodiscard]] double collnet() const {
    constexpr double nvls_crossing = 18;
    constexpr double chain_hop = 2.8;
    constexpr double chain_crossing = 30;
    if (!call_.setting.costs.sharp || nodes_ == 1) return not_offered;
    const SearchedGraph chains = search_.trees();
    return std::min(
        sending(nvls_bandwidth(search_.nvls_heads().between)) +
            2 * switched_latencies.nvlink_hop[simple_column] + nvls_crossing,
        sending(chains.count * chains.inside / 2) + 2 * (ranks_per_node_ - 1) * chain_hop + chain_crossing);
  }

  const CollectiveCall& call_;
  GraphSearch search_;
  std::uint32_t ranks_;
  std::uint32_t nodes_;  // NVLink domains
  std::uint32_t ranks_per_node_;
  std::size_t generation_;  // Volta, Ampere, Hopper or Blackwell
  std::size_t scale_;       // one node, two, or more
};

// NCCL's sends have no LL128, and no buffers for LL over the network (src/init.cc and src/enqueue.cc).
NcclProtocol protocol_of_sends(const CollectiveCall& call, const NvlinkGroups& groups) {
  constexpr Bytes most_for_ll{16L * 1024};
  const Bytes each =
      call.collective.op == CollectiveOp::sendrecv ? call.size : call.size / size32(call.members);
  return groups.count() == 1 && each <= most_for_ll ? NcclProtocol::ll : NcclProtocol::simple;
}

std::vector<NcclProtocol> protocols_for(const CollectiveCall& call, const NvlinkGroups& groups,
                                        const Algorithm& algorithm) {
  using enum NcclProtocol;
  if (call.collective.protocol != automatic) return {call.collective.protocol};
  if (algorithm.simple_only) return {simple};
  if (algorithm.supports(CollectiveOp::alltoall)) return {protocol_of_sends(call, groups)};
  // LL128 needs the NIC to write into the GPU's memory.
  if (groups.count() > 1 && call.setting.costs.limits.uses_sockets()) return {ll, simple};
  return {ll, ll128, simple};
}

bool is_candidate(const Collective& wanted, std::uint8_t row) {
  const Algorithm& algorithm = algorithms()[row];
  if (wanted.algorithm != Collective::automatic) return row == wanted.algorithm;
  return algorithm.nccl != NcclAlgorithm::none && algorithm.supports(wanted.op) &&
         !(algorithm.simple_only && wanted.protocol < NcclProtocol::simple);
}

}  // namespace

// An algorithm that NCCL lacks takes the protocol that a ring would, and plain messages are judged as Simple.
Collective pick_algorithm(const CollectiveCall& call) {
  Collective best = call.collective;
  if (call.setting.costs.ideal) {
    if (best.algorithm == Collective::automatic) best.algorithm = textbook_algorithm(best.op);
    if (best.protocol != NcclProtocol::none) best.protocol = NcclProtocol::automatic;
    return best;
  }
  const NvlinkGroups groups(call);
  const TuningModel model(call, groups);
  std::optional<double> least;
  for (const Algorithm& algorithm : algorithms()) {
    const std::uint8_t row = algorithm_named(algorithm.name);
    if (!is_candidate(call.collective, row)) continue;
    for (const NcclProtocol protocol : protocols_for(call, groups, algorithm)) {
      const double time =
          call.members.size() > 1 ? model.time(algorithm.nccl, std::min(protocol, NcclProtocol::simple)) : 0;
      if (least && time >= *least) continue;
      least = time;
      best.algorithm = row;
      best.protocol = protocol;
    }
  }
  return best;
}

}  // namespace closim::inline collectives
