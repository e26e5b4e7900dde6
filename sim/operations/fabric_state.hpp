// Tracks which hosts and cables are down, which GPUs that cuts off, and how much capacity it takes from the
// others. An update costs only what it touches, since months bring hundreds of thousands of them.
#pragma once

#include "sim/operations/fabric_use.hpp"
#include "sim/operations/parts.hpp"

namespace closim::inline operations {

class FabricState {
 public:
  // The cables that the scenario's own faults take at time 0 stay down.
  FabricState(const Cluster& cluster, const Parts& parts, const FabricUse& use);

  // Both return the hosts that may have become usable or unusable. A part may fail again while it is down,
  // and then needs as many repairs.
  std::vector<HostId> fail(Part part) { return change(part, 1); }
  std::vector<HostId> repair(Part part) { return change(part, -1); }

  [[nodiscard]] bool is_up(HostId host) const { return host_outages_[host] == 0; }
  // Whether one of its ports still leads up to that tier of switches.
  [[nodiscard]] bool reaches(GpuId gpu, int tier) const;

  // The largest share of its ports that a job's GPU has lost, and of its loaded uplinks that a switch has.
  [[nodiscard]] double worst_port_loss() const { return *port_losses_.rbegin(); }
  [[nodiscard]] double worst_uplink_loss() const { return *uplink_losses_.rbegin(); }
  // The same of one part alone: the largest share that its loaded cables are of a GPU's ports or a switch's
  // uplinks.
  [[nodiscard]] double loss_from(Part part) const;

  // Without those of the scenario's own faults.
  [[nodiscard]] const std::set<CableId>& cables_down() const { return cables_down_; }
  // A hash of that set, which is 0 if it is empty.
  [[nodiscard]] std::uint64_t identity() const { return identity_; }

 private:
  struct Switch {
    std::vector<int> ways_up;      // by tier: the live uplinks that lead to it
    std::uint64_t tiers_lost = 0;  // a bit for each tier that it once reached
    int loaded_uplinks = 0;
    int loaded_uplinks_down = 0;
    double loss = 0;
  };

  std::vector<HostId> change(Part part, int outages);
  void change_cable(CableId cable, int outages, std::vector<HostId>& hosts);
  void change_ways_up(NodeId node, std::size_t tier, int ways, std::vector<HostId>& hosts);
  void measure_ports(HostId host);
  [[nodiscard]] bool leads_to(NodeId node, std::size_t tier) const;
  [[nodiscard]] bool climbs(CableId cable) const;

  const Fabric& fabric_;
  const Parts& parts_;
  const FabricUse& use_;
  IdVector<HostId, int> host_outages_;
  IdVector<CableId, int> cable_outages_;
  IdVector<NodeId, Switch> switches_;
  IdVector<HostId, double> host_losses_;
  std::multiset<double> port_losses_ = {0.0};  // a 0, and those of host_losses_ that are not 0
  std::multiset<double> uplink_losses_ = {0.0};
  std::set<CableId> cables_down_;
  std::uint64_t identity_ = 0;
};

}  // namespace closim::inline operations
