#include "workloads/collectives/sockets.hpp"

#include <algorithm>
#include <map>

namespace closim::inline collectives {

double socket_seconds_per_byte(const CollectiveCall& call, const Phase& phase) {
  const MessageCosts& costs = call.setting.costs;
  if (!costs.limits.uses_sockets()) return 0;
  std::map<GpuId, double> seconds;
  double busiest = 0;
  double largest = 1;
  for (const Transfer& transfer : phase.transfers) {
    for (const Edge& edge : phase.edges_of(transfer)) {
      if (call.fabric.gpus()[edge.source].domain == call.fabric.gpus()[edge.destination].domain) continue;
      const double bytes = phase.library.expanded(edge.bytes).real();
      const double writes = static_cast<double>(transfer.messages()) * edge.channels * costs.queue_pairs;
      for (const GpuId end : {edge.source, edge.destination}) {
        seconds[end] += writes * costs.limits.core_seconds(bytes / writes);
        busiest = std::max(busiest, seconds[end]);
      }
      largest = std::max(largest, bytes);
    }
  }
  return busiest / costs.queue_pairs / largest;
}

double socket_seconds_per_byte(const MessageCosts& costs) {
  const double packet = costs.limits.payload.real();
  return costs.limits.core_seconds(packet) / packet / costs.queue_pairs;
}

}  // namespace closim::inline collectives
