#include "topology/routing/router.hpp"

#include "base/hash.hpp"

namespace closim::inline routing {
namespace {

// A path that gets this far is taken to be a loop.
constexpr std::uint32_t most_hops = 256;
constexpr int draws_before_searching = 4;

}  // namespace

void Router::append_choices(NodeId at, Destination destination, std::vector<LinkId>& links) const {
  if (traits_.by_leaf && at == fabric_.leaf_of(destination.endpoint)) {
    if (const LinkId last = down_link(destination.endpoint); health_.up(last)) links.push_back(last);
    return;
  }
  std::ranges::copy_if(next_links(at, destination), std::back_inserter(links),
                       [&](LinkId link) { return allows(link, destination.endpoint); });
}

LinkId Router::choose(NodeId at, Destination destination, std::uint64_t flow, bool* detoured) const {
  if (traits_.by_leaf && at == fabric_.leaf_of(destination.endpoint)) {
    const LinkId last = down_link(destination.endpoint);
    return health_.up(last) ? last : LinkId{};
  }
  const std::span<const LinkId> links = next_links(at, destination);
  if (links.empty()) return {};
  // The switch's id salts the hash. Without it every tier would choose alike, which is hash polarization.
  std::uint64_t drawn =
      flow == any_path ? 0 : hash(flow, traits_.spreading == Spreading::polarized ? 0 : at.value);
  // In a graph the first draw is among the usable links, so that it picks as the Clos that it came from does.
  for (int draw = 0; draw < draws_before_searching && !(traits_.filtered && fabric_.from_graph()); ++draw) {
    if (const LinkId link = links[pick(drawn, size32(links))]; allows(link, destination.endpoint))
      return link;
    if (detoured != nullptr) *detoured = true;
    drawn = hash(drawn, 0);
  }
  std::vector<LinkId> choices;
  choices.reserve(links.size());
  append_choices(at, destination, choices);
  return choices.empty() ? LinkId{} : choices[pick(drawn, size32(choices))];
}

bool Router::append_path(EndpointId source, Destination destination, std::uint64_t flow,
                         std::vector<LinkId>& path, bool* detoured) const {
  LinkId link = up_link(source);
  if (!health_.up(link) || fabric_.plane_of(source) != fabric_.plane_of(destination.endpoint)) return false;
  for (std::uint32_t hops = 0; link.valid() && hops < most_hops; ++hops) {
    path.push_back(link);
    if (hops > 0 && fabric_.is_host_link(link)) return endpoint_of(link) == destination.endpoint;
    link = choose(fabric_.to(link), destination, flow, detoured);
  }
  return false;
}

std::string Router::explain(EndpointId source, EndpointId destination, std::span<const LinkId> path) const {
  std::string why;
  if (fabric_.plane_of(source) != fabric_.plane_of(destination)) {
    why = "they are in different subnets";
  } else if (path.empty() || !health_.up(up_link(destination))) {
    why = fmt::format("the cable of {} is down", fabric_.name(path.empty() ? source : destination));
  } else if (!fabric_.is_switch(fabric_.to(path.back()))) {
    why = fmt::format("{} sends the traffic to {}", fabric_.name(fabric_.from(path.back())),
                      fabric_.name(fabric_.to(path.back())));
  } else {
    why = fmt::format("{} {}", fabric_.name(fabric_.to(path.back())),
                      path.size() < most_hops ? "has no route to it" : "is in a forwarding loop");
  }
  return fmt::format("{} cannot reach {}: {}", fabric_.name(source), fabric_.name(destination), why);
}

}  // namespace closim::inline routing
