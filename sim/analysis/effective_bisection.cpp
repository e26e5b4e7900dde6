// Effective bisection: the share of line rate that hosts get under the real routes, when they are paired at
// random and each GPU sends to its counterpart.
#include "sim/analysis/summaries.hpp"

#include "base/parallel.hpp"
#include "sim/flow/flow_mapper.hpp"
#include "sim/flow/max_min.hpp"
#include "topology/routing/tight_links.hpp"

namespace closim::inline analysis {
namespace {

// Small fabrics get more pairings, so that the mean is of about this many flows.
constexpr std::uint32_t flows_sampled = 1U << 16U;
constexpr std::uint32_t most_pairings = 256;

// One edge for each NIC. Pairs that NVLink joins are left out, as they say nothing about the fabric.
std::vector<Edge> pair_hosts(const Fabric& fabric, const EdgeRouter& router, std::uint64_t seed) {
  const std::vector<std::uint32_t> order = Random(seed).permutation(size32(fabric.hosts()));
  std::vector<Edge> edges;
  for (std::size_t i = 0; i < order.size() / 2 * 2; ++i) {
    const IdRange<GpuId> from = fabric.hosts()[HostId{order[i]}].gpus;
    const IdRange<GpuId> to = fabric.hosts()[HostId{order[i ^ 1U]}].gpus;
    EndpointId taken;
    for (std::uint32_t gpu = 0; gpu < std::min(from.size(), to.size()); ++gpu) {
      const Edge edge{from.first + gpu, to.first + gpu, Bytes{1}};
      const EndpointId port = fabric.gpus()[edge.source].endpoints.first;
      if (port != taken && router.crosses_fabric(edge)) edges.push_back(edge);
      taken = port;
    }
  }
  return edges;
}

struct Sample {
  double rate = 0;
  double line_rate = 0;
};

struct Pair {
  std::vector<flow::Use> uses;
  std::vector<LeafCrossing> crossings;
};

// A pair with no route is left out, and so gets nothing.
std::vector<Pair> route_pairs(const flow::FlowNetwork& network, std::span<const Edge> edges) {
  std::vector<Pair> pairs;
  flow::FlowMapper mapper(network);
  mapper.weigh_paths(true);
  for (const Edge& edge : edges) {
    Pair pair;
    if (mapper.map({&edge, 1}, pair.uses).blocked) continue;
    pair.crossings = mapper.crossings();
    pairs.push_back(std::move(pair));
  }
  return pairs;
}

std::vector<double> solve(const flow::FlowNetwork& network, std::span<const Pair> pairs, TightLinks* tight) {
  std::vector<flow::Variable> flows(pairs.size());
  flow::MaxMin solver(network.capacities);
  std::vector<LinkPools::Part> parts;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    parts.clear();
    for (const LeafCrossing& crossing : pairs[i].crossings) tight->append_parts(crossing, parts);
    flows[i].uses = pairs[i].uses;
    for (const auto& [link, weight] : parts) {
      const auto same = std::ranges::find(flows[i].uses, link, &flow::Use::link);
      flow::Use& use = same == flows[i].uses.end() ? flows[i].uses.emplace_back(link, 0) : *same;
      use.weight += weight;
    }
    solver.add(flows[i]);
  }
  solver.solve();
  std::vector<double> rates;
  std::ranges::transform(flows, std::back_inserter(rates), &flow::Variable::rate);
  return rates;
}

std::vector<double> solve_around_faults(const flow::FlowNetwork& network, const ClosTrunks& trunks,
                                        std::span<const Pair> pairs) {
  for (TightLinks tight(network.fabric(), trunks);;) {
    std::vector<double> rates = solve(network, pairs, &tight);
    std::vector<LeafCrossing> loads;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      for (const auto& [from, to, weight] : pairs[i].crossings)
        loads.push_back({from, to, weight * rates[i]});
    }
    if (!tight.add_overloaded(loads, network.capacities)) return rates;
  }
}

Sample sample(const flow::FlowNetwork& network, std::uint64_t seed) {
  const Fabric& fabric = network.fabric();
  const std::vector<Edge> edges = pair_hosts(fabric, network.edges, seed);
  const std::vector<Pair> pairs = route_pairs(network, edges);
  const std::vector<double> rates = network.peaks
                                        ? solve_around_faults(network, network.peaks->trunks(), pairs)
                                        : solve(network, pairs, nullptr);
  Sample total{std::accumulate(rates.begin(), rates.end(), 0.0)};
  const auto line_rate = [&](GpuId gpu) {
    double rate = 0;
    for (const EndpointId port : fabric.gpus()[gpu].endpoints)
      rate += fabric.type(up_link(port)).speed.bytes_per_second();
    return rate;
  };
  for (const Edge& edge : edges)
    total.line_rate += std::min(line_rate(edge.source), line_rate(edge.destination));
  return total;
}

}  // namespace

double effective_bisection(const Network& network, bool plain) {
  const Network loaded{network.spec, network.models, Transport{},
                       network.seed, network.router, network.health};
  const flow::FlowNetwork ideal(loaded, flow::Limits::all_links,
                                plain ? std::nullopt : std::optional(SprayDetail::none()));
  std::vector<Sample> samples(
      std::clamp(flows_sampled / ideal.fabric().endpoints().size(), 1U, most_pairings));
  parallel_for(size32(samples), [&](std::uint32_t i) {
    samples[i] = sample(ideal, stream_seed(network.seed, Stream::bisection, i));
  });
  Sample total;
  for (const Sample& one : samples) total = {total.rate + one.rate, total.line_rate + one.line_rate};
  return total.line_rate > 0 ? std::min(total.rate / total.line_rate, 1.0) : 1;
}

}  // namespace closim::inline analysis
