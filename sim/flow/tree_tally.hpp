// Adds up which queues stopped which links, and whom that slowed.
#pragma once

#include "sim/flow/request.hpp"

namespace closim::flow {

class TreeTally {
 public:
  // `now` is the clock of the engine.
  TreeTally(const FlowNetwork& network, std::span<const PlacedJob> jobs, const Time& now)
      : network_(network), jobs_(jobs), now_(now) {}

  // `link` may be a pool of several cables, each of which stood for that long.
  void add_stop(LinkId root, LinkId link, double cables, double seconds, Time since);
  // The flow waited at `link`. It is a victim unless it crosses the root there too.
  void add_victim(LinkId root, LinkId link, const Call& call, std::uint32_t route);
  [[nodiscard]] std::vector<CongestionTree> trees() const;

 private:
  using Pair = std::tuple<JobId, TerminalId, TerminalId>;
  struct Tree {
    double stopped_s = 0;
    std::map<LinkId, double> cables;
    std::map<LinkId, Time> since;
    std::map<Pair, Time> victims;
    std::set<Pair> seen;  // the first edges of the flows that were considered
  };

  void add_pooled_links(std::span<CongestionTree> trees) const;

  const FlowNetwork& network_;
  std::span<const PlacedJob> jobs_;
  const Time& now_;
  std::map<LinkId, Tree> by_root_;
};

}  // namespace closim::flow
