// The network as the solver sees it: pools of links, each with a capacity.
#pragma once

#include <optional>

#include "sim/network/edge_router.hpp"
#include "sim/network/network.hpp"
#include "topology/routing/path_shares.hpp"
#include "topology/routing/spray_peaks.hpp"

namespace closim::flow {

enum class Limits : std::uint8_t { all_links, host_links };

struct FlowNetwork {
  // With no `detail`, a sprayed flow weighs on every link that it loads.
  FlowNetwork(Network now, Limits limits, const std::optional<SprayDetail>& detail);

  [[nodiscard]] const Fabric& fabric() const { return network.router->fabric(); }
  [[nodiscard]] const Transport& transport() const { return network.transport; }
  [[nodiscard]] bool one_path() const { return !pools || pools->one_path(); }

  [[nodiscard]] bool ports_may_differ() const {
    return !network.health.perfect() || !network.router->health().perfect() || fabric().imported();
  }
  [[nodiscard]] bool is_free(LinkId link) const { return network.sites_adjoin && fabric().leaves_site(link); }
  [[nodiscard]] double capacity_of(LinkId link) const;

  // For a routing that does not spray. Returns the links whose flows the change may affect.
  std::vector<LinkId> change_to(const Network& changed);

  Network network;
  EdgeRouter edges;
  // One of these gives the links between switches, unless only the hosts' links set limits.
  std::optional<LinkPools> pools;
  std::optional<SprayPeaks> peaks;
  std::optional<PathShares> path_shares;  // if NICs spray, and there are faults
  IdVector<LinkId, double> capacities;    // in bytes a second; links that set no limit are left off the end
};

}  // namespace closim::flow
