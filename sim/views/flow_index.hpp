// The flows of a run, added up for each pair of GPUs and path, so that those on any link can be found.
#pragma once

#include "sim/run/run_spec.hpp"

namespace closim::inline views {

// All that one job sent from one GPU to another along one path.
struct IndexedFlow {
  JobId job;
  Edge edge;  // with the bytes of all its messages
  std::uint64_t messages = 0;
  Time start;
  Time finish;
  std::vector<LinkId> links;  // of all its queue pairs; none if it is sprayed
};

using PairFlowId = Id<struct PairFlowTag>;

class FlowIndex {
 public:
  static constexpr std::uint32_t most_flows = 4'000'000;

  // Makes the main pass again, since a result keeps no flows. Those within an NVLink domain are left out.
  // Throws an InputError if more than most_flows remain.
  FlowIndex(const Cluster& cluster, const RunSpec& spec, const std::function<void(double done)>& on_progress);

  [[nodiscard]] const IdVector<PairFlowId, IndexedFlow>& flows() const { return flows_; }
  // The largest first. A sprayed flow counts if any of its paths, at time 0, takes the link.
  [[nodiscard]] std::vector<PairFlowId> on(LinkId link, const CancelFlag& cancel) const;
  // Its links, or one path of a sprayed flow.
  [[nodiscard]] std::vector<LinkId> path(PairFlowId id) const;

 private:
  [[nodiscard]] EdgeRouter edge_router() const {
    return {*cluster_.routes().router, cluster_.spec().network, cluster_.spec().seed};
  }

  Cluster cluster_;
  IdVector<PairFlowId, IndexedFlow> flows_;
};

}  // namespace closim::inline views
