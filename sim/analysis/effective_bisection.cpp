// The share of line rate that hosts get under the real routes, when each GPU sends to its counterpart in
// another: for hosts that are paired at random, which is the effective bisection, and in the worst
// permutation that can be found.
#include "sim/analysis/summaries.hpp"

#include "base/parallel.hpp"
#include "sim/flow/flow_mapper.hpp"
#include "sim/flow/max_min.hpp"
#include "topology/routing/permutations.hpp"
#include "topology/routing/tight_links.hpp"

namespace closim::inline analysis {
namespace {

// Small fabrics get more pairings, so that the mean is of about this many flows.
constexpr std::uint32_t flows_sampled = 1U << 16U;
constexpr std::uint32_t most_pairings = 256;

// One edge for each NIC. Pairs that NVLink joins are left out, as they say nothing about the fabric.
std::vector<Edge> edges_between(const Fabric& fabric, const EdgeRouter& router,
                                std::span<const std::pair<HostId, HostId>> hosts) {
  std::vector<Edge> edges;
  for (const auto& [sender, receiver] : hosts) {
    const IdRange<GpuId> from = fabric.hosts()[sender].gpus;
    const IdRange<GpuId> to = fabric.hosts()[receiver].gpus;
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
  double line_rate = 0;
};

double line_rate_of(const Fabric& fabric, const Edge& edge) {
  const auto rate_of = [&](GpuId gpu) {
    double rate = 0;
    for (const EndpointId port : fabric.gpus()[gpu].endpoints)
      rate += fabric.type(up_link(port)).speed.bytes_per_second();
    return rate;
  };
  return std::min(rate_of(edge.source), rate_of(edge.destination));
}

// A pair with no route is left out, and so gets nothing.
std::vector<Pair> map_pairs(const flow::FlowNetwork& network, std::span<const Edge> edges) {
  std::vector<Pair> pairs;
  flow::FlowMapper mapper(network);
  mapper.weigh_paths(true);
  for (const Edge& edge : edges) {
    Pair pair;
    if (mapper.map({&edge, 1}, pair.uses).blocked) continue;
    pair.crossings = mapper.crossings();
    pair.line_rate = line_rate_of(network.fabric(), edge);
    pairs.push_back(std::move(pair));
  }
  return pairs;
}

std::vector<Pair> route_pairs(const flow::FlowNetwork& network, std::span<const Edge> edges) {
  std::vector<Pair> pairs = map_pairs(network, edges);
  if (!network.balances_detours()) return pairs;
  std::vector<LeafCrossing> offered;
  for (const Pair& pair : pairs) {
    for (const auto& [from, to, weight] : pair.crossings)
      offered.push_back({from, to, weight * pair.line_rate});
  }
  network.detours->balance(std::move(offered), network.pools.value(), network.fabric(), network.capacities);
  pairs = map_pairs(network, edges);
  for (Pair& pair : pairs) pair.crossings.clear();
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
  const std::vector<std::uint32_t> order = Random(seed).permutation(size32(fabric.hosts()));
  std::vector<std::pair<HostId, HostId>> hosts;
  hosts.reserve(order.size());
  for (std::size_t i = 0; i < order.size() / 2 * 2; ++i) hosts.emplace_back(order[i], order[i ^ 1U]);
  const std::vector<Edge> edges = edges_between(fabric, network.edges, hosts);
  const std::vector<Pair> pairs = route_pairs(network, edges);
  const std::vector<double> rates = network.peaks
                                        ? solve_around_faults(network, network.peaks->trunks(), pairs)
                                        : solve(network, pairs, nullptr);
  Sample total{std::accumulate(rates.begin(), rates.end(), 0.0)};
  for (const Edge& edge : edges) total.line_rate += line_rate_of(fabric, edge);
  return total;
}

Network without_headers(const Network& network) {
  return {network.spec, network.models, Transport{}, network.seed, network.router, network.health};
}

// Of line rate, at which all can send at once.
double carried_share(const flow::FlowNetwork& network, const Permutation& permutation) {
  const std::vector<Edge> edges = edges_between(network.fabric(), network.edges, permutation.pairs);
  const std::vector<Pair> pairs = route_pairs(network, edges);
  if (pairs.size() < edges.size()) return 0;
  IdVector<LinkId, double> loads(network.capacities.size());
  double fullest = 1;
  for (const Pair& pair : pairs) {
    for (const flow::Use& use : pair.uses) {
      loads[use.link] += use.weight * pair.line_rate / network.capacities[use.link];
      fullest = std::max(fullest, loads[use.link]);
    }
  }
  return 1 / fullest;
}

}  // namespace

WorstPermutation worst_permutation(const Network& network) {
  const flow::FlowNetwork ideal(without_headers(network), flow::Limits::all_links, std::nullopt);
  const Fabric& fabric = ideal.fabric();
  WorstPermutation worst{1, "each that was tried"};
  for (const Permutation& each : hostile_permutations(
           fabric, std::clamp(flows_sampled / 4 / fabric.endpoints().size(), 3U, most_pairings))) {
    const double share = carried_share(ideal, each);
    if (share < worst.ratio * (1 - 1e-6)) worst = {share, each.name};
  }
  return worst;
}

double effective_bisection(const Network& network, bool plain) {
  const flow::FlowNetwork ideal(without_headers(network), flow::Limits::all_links,
                                plain ? std::nullopt : std::optional(SprayDetail::none()));
  // Detours cost far more to follow, and each pairing has its own.
  const std::uint32_t flows = ideal.detours ? flows_sampled / 16 : flows_sampled;
  std::vector<Sample> samples(std::clamp(flows / ideal.fabric().endpoints().size(), 1U, most_pairings));
  const auto take = [&](std::uint32_t i) {
    samples[i] = sample(ideal, stream_seed(network.seed, Stream::bisection, i));
  };
  if (ideal.balances_detours()) {
    for (std::uint32_t i = 0; i < samples.size(); ++i) take(i);
  } else {
    parallel_for(size32(samples), take);
  }
  Sample total;
  for (const Sample& one : samples) total = {total.rate + one.rate, total.line_rate + one.line_rate};
  return total.line_rate > 0 ? std::min(total.rate / total.line_rate, 1.0) : 1;
}

}  // namespace closim::inline analysis
