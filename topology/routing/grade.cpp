#include "topology/routing/grade.hpp"

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "topology/routing/dependencies.hpp"
#include "topology/routing/link_pools.hpp"

namespace closim::inline routing {
namespace {

// Fixed, so that sums do not depend on the number of threads.
constexpr std::uint32_t batches = 16;
// A larger fabric gets a sample of its shifts, so that the work grows no faster than it does.
constexpr std::uint64_t most_shifts = 1024;
// A second or two of work. A flow that spreads costs far more, since all of its paths are followed.
constexpr std::uint64_t most_single_path_flows = 1U << 24U;
constexpr std::uint64_t most_spread_flows = 1U << 17U;

struct Plane {
  std::vector<EndpointId> ports;
  std::map<NodeId, std::vector<EndpointId>> live_ports;  // by switch
};

// Follows every route to one destination at a time.
class Tracer {
 public:
  Tracer(const Router& router, Dependencies* dependencies)
      : loads(router.fabric().links().size()),
        router_(router),
        fabric_(router.fabric()),
        dependencies_(dependencies),
        visits_(fabric_.switch_count()) {}

  // `copies` ports share these routes.
  void trace(const Plane& plane, EndpointId destination, std::uint32_t copies) {
    destination_ = destination;
    order_.clear();
    for (const auto& [leaf, ports] : plane.live_ports) {
      const std::uint32_t senders = size32(ports) - (leaf == fabric_.leaf_of(destination) ? 1 : 0);
      if (senders == 0) continue;
      if (!follow(leaf)) {
        if (!unrouted.first.valid()) unrouted = {ports[0] == destination ? ports[1] : ports[0], destination};
        continue;
      }
      visits_[leaf].load = 1.0 * senders * copies;
      routed_pairs += std::uint64_t{senders} * copies;
      max_hops = std::max(max_hops, visits_[leaf].hops + 1);
    }
    std::for_each(order_.rbegin(), order_.rend(), [this](NodeId at) { pass_load_on(at); });
    for (const NodeId at : order_) visits_[at].state = State::unseen;
  }

  IdVector<LinkId, double> loads;
  std::uint64_t routed_pairs = 0;
  std::uint32_t max_hops = 0;
  std::pair<EndpointId, EndpointId> unrouted;
  std::vector<LinkId> loop;

 private:
  enum class State : std::uint8_t { unseen, on_path, arrives, fails };
  struct Visit {
    State state = State::unseen;
    std::uint32_t hops = 0;
    double load = 0;
    std::vector<LinkId> choices;
  };

  bool follow(NodeId at) {
    Visit& visit = visits_[at];
    if (visit.state == State::on_path && loop.empty()) {
      for (NodeId on = at; loop.empty() || on != at; on = fabric_.to(loop.back()))
        loop.push_back(visits_[on].choices.front());
    }
    if (visit.state != State::unseen) return visit.state == State::arrives;
    visit.state = State::on_path;
    visit.hops = 0;
    visit.load = 0;
    visit.choices.clear();
    router_.append_choices(at, {destination_}, visit.choices);
    bool arrives = !visit.choices.empty();
    for (const LinkId link : visit.choices) {
      const bool last = fabric_.is_host_link(link);
      arrives = arrives && (last ? endpoint_of(link) == destination_ : follow(fabric_.to(link)));
      visit.hops = std::max(visit.hops, last ? 1 : visits_[fabric_.to(link)].hops + 1);
    }
    visit.state = arrives ? State::arrives : State::fails;
    order_.push_back(at);
    return arrives;
  }

  void pass_load_on(NodeId at) {
    const Visit& visit = visits_[at];
    if (visit.load == 0) return;
    for (const LinkId link : visit.choices) {
      if (fabric_.is_host_link(link)) continue;
      Visit& next = visits_[fabric_.to(link)];
      loads[link] += visit.load / size32(visit.choices);
      next.load += visit.load / size32(visit.choices);
      if (dependencies_ == nullptr) continue;
      for (const LinkId out : next.choices) {
        if (out >= fabric_.host_links().last) dependencies_->mark(link, out);
      }
    }
  }

  const Router& router_;
  const Fabric& fabric_;
  Dependencies* dependencies_;
  IdVector<NodeId, Visit> visits_;  // switches have the lowest ids
  EndpointId destination_;
  std::vector<NodeId> order_;  // each switch after those that it forwards to
};

std::vector<Plane> planes_of(const Router& router) {
  const Fabric& fabric = router.fabric();
  std::vector<Plane> planes(fabric.planes());
  for (const EndpointId port : fabric.endpoints()) {
    Plane& plane = planes[fabric.plane_of(port)];
    plane.ports.push_back(port);
    if (router.health().up(up_link(port))) plane.live_ports[fabric.leaf_of(port)].push_back(port);
  }
  return planes;
}

void trace_batch(const Router& router, const std::vector<Plane>& planes, std::uint32_t batch,
                 Tracer& tracer) {
  std::uint32_t turn = 0;
  for (const Plane& plane : planes) {
    for (const auto& [leaf, ports] : plane.live_ports) {
      const bool in_batch = turn % batches == batch;
      ++turn;
      if (!in_batch) continue;
      const bool shared = router.traits().by_leaf;
      for (std::size_t i = 0; i < (shared ? 1 : ports.size()); ++i)
        tracer.trace(plane, ports[i], shared ? size32(ports) : 1);
    }
  }
}

std::string explain_unrouted(const Router& router, const std::vector<Plane>& planes,
                             std::pair<EndpointId, EndpointId> pair) {
  for (const Plane& plane : planes) {
    const auto dead = std::ranges::find_if(
        plane.ports, [&](EndpointId port) { return !router.health().up(up_link(port)); });
    if (!pair.first.valid() && dead != plane.ports.end() && plane.ports.size() > 1)
      pair = {*dead, plane.ports[*dead == plane.ports[0] ? 1 : 0]};
  }
  std::vector<LinkId> path;
  router.append_path(pair.first, {pair.second}, 0, path);
  return router.explain(pair.first, pair.second, path);
}

// In a shift, port i sends to port i + s. Rings and many all-to-alls are shifts.
double load_of_shift(const Router& router, const LinkPools& pools, const std::vector<EndpointId>& ports,
                     std::size_t shift, std::uint64_t seed) {
  const Fabric& fabric = router.fabric();
  IdVector<LinkId, double> loads(fabric.links().size());
  std::vector<LinkId> path;
  std::vector<LinkPools::Part> parts;
  LinkPools::Scratch scratch;
  for (std::size_t i = 0; i < ports.size(); ++i) {
    const EndpointId destination = ports[(i + shift) % ports.size()];
    path.clear();
    parts.clear();
    if (!router.append_path(ports[i], {destination}, hash(hash(seed, ports[i].value), destination.value),
                            path))
      continue;
    if (pools.one_path()) {
      for (const LinkId link : path) loads[pools.pool_of(link)] += 1;
    } else {
      pools.spread(fabric.leaf_of(ports[i]), destination, scratch, parts);
      for (const LinkPools::Part& part : parts) loads[part.pool] += part.fraction;
    }
  }
  double worst = 0;
  for (LinkId link = fabric.host_links().last; link < fabric.links().last; ++link) {
    worst = std::max(worst, loads[pools.pool_of(link)] * pools.share(link));
  }
  return std::round(worst * 1e3) / 1e3;
}

// Adds the shifts of one plane's ports to the grade.
void add_shift_loads(const Router& router, std::vector<EndpointId> ports, std::uint64_t seed,
                     RouteGrade& grade) {
  if (ports.size() < 2) return;
  const Fabric& fabric = router.fabric();
  // A generated fabric's ports are in that order already.
  if (const auto& nodes = fabric.identities().nodes; !nodes.empty()) {
    std::ranges::stable_sort(ports, {}, [&](EndpointId port) {
      return std::string_view(nodes[fabric.adapter_of(port)].description);
    });
  }
  const LinkPools pools(router, router.health());
  const std::uint64_t affordable =
      (pools.one_path() ? most_single_path_flows : most_spread_flows) / fabric.endpoints().size();
  std::vector<std::uint32_t> shifts = Random(seed).permutation(size32(ports) - 1);
  grade.shifts += shifts.size();
  shifts.resize(std::clamp<std::uint64_t>(std::min(affordable, most_shifts), 1, shifts.size()));
  grade.shifts_tried += shifts.size();
  std::vector<double> loads(shifts.size());
  parallel_for(size32(shifts), [&](std::uint32_t i) {
    loads[i] = load_of_shift(router, pools, ports, shifts[i] + 1, stream_seed(seed, Stream::ecmp));
  });
  grade.worst_shift_load = std::max(grade.worst_shift_load, std::ranges::max(loads));
}

}  // namespace

RouteGrade grade_routes(const Router& router, std::uint64_t seed) {
  const std::vector<Plane> planes = planes_of(router);
  std::optional<Dependencies> dependencies;
  if (!router.traits().valley_free) dependencies.emplace(router.fabric());
  std::vector<Tracer> tracers(batches, Tracer(router, dependencies ? &*dependencies : nullptr));
  parallel_for(batches, [&](std::uint32_t batch) { trace_batch(router, planes, batch, tracers[batch]); });

  RouteGrade grade;
  for (const Plane& plane : planes) {
    grade.pairs += plane.ports.size() * (plane.ports.size() - 1);
    add_shift_loads(router, plane.ports, seed, grade);
  }
  grade.unrouted_pairs = grade.pairs;
  std::pair<EndpointId, EndpointId> unrouted;
  for (const Tracer& tracer : tracers) {
    grade.unrouted_pairs -= tracer.routed_pairs;
    grade.max_hops = std::max(grade.max_hops, tracer.max_hops);
    unrouted = std::min(unrouted, tracer.unrouted);
    if (grade.forwarding_loop.empty()) grade.forwarding_loop = tracer.loop;
  }
  if (grade.unrouted_pairs > 0) grade.unrouted_example = explain_unrouted(router, planes, unrouted);
  for (const LinkId link : router.fabric().links()) {
    double load = 0;
    for (const Tracer& tracer : tracers) load += tracer.loads[link];
    load = std::round(load * 1e3) / 1e3;
    if (load <= grade.edge_forwarding_index) continue;
    grade.edge_forwarding_index = load;
    grade.busiest_link = link;
  }
  if (dependencies) grade.credit_loop = dependencies->next_cycle();
  return grade;
}

}  // namespace closim::inline routing
