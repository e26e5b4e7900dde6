// A built fabric with its routes, its transport and its faults: all that jobs need in order to run.
#pragma once

#include "sim/network/faults.hpp"
#include "sim/network/network.hpp"
#include "topology/routing/routing.hpp"
#include "workloads/mig/mig_plan.hpp"

namespace closim::inline network {

struct ClusterSpec {
  FabricSpec fabric;
  NetworkSpec network;
  MigPlan mig;
  std::vector<FaultSpec> faults;
  std::uint64_t seed = 1;
  std::optional<double> tolerance;       // of every pass on the cluster; empty for auto
  std::optional<double> auto_tolerance;  // what that means, if it is not left to each pass
  CancelFlag cancel;                     // stops every pass on the cluster

  // Call after changing a value: works out again the defaults that follow from it, as packet recovery does
  // from the routing. Throws an InputError if the values do not go together.
  void derive();
};

// It never changes, so threads and runs can share one. Copies are cheap, and share the fabric and the routes.
class Cluster {
 public:
  // Throws an InputError if the fabric cannot be built, or lacks a part that a fault names.
  explicit Cluster(ClusterSpec spec);

  // Variants on the same fabric.
  [[nodiscard]] Cluster without_faults() const;
  [[nodiscard]] Cluster with_faults(const std::vector<FaultSpec>& faults) const;  // in place of its own
  [[nodiscard]] Cluster with_cancel(const CancelFlag& cancel) const;
  [[nodiscard]] Cluster with_cables_down(std::span<const CableId> cables) const;
  [[nodiscard]] Cluster with_seed(std::uint64_t seed) const;  // random faults stay where they are
  [[nodiscard]] Cluster with_routing(const RoutingSpec& routing) const;
  [[nodiscard]] Cluster with_gpu(const GpuSpec& gpu) const;  // of the same NVLink speed
  [[nodiscard]] Cluster without_wire_delays() const;
  [[nodiscard]] Cluster with_max_min_sharing() const;
  [[nodiscard]] Cluster with_auto_tolerance(double tolerance) const;
  [[nodiscard]] Cluster with_sites_adjoining() const;

  [[nodiscard]] const ClusterSpec& spec() const { return *spec_; }
  [[nodiscard]] const Topology& topology() const { return built_->topology; }
  [[nodiscard]] const Fabric& fabric() const { return built_->topology.fabric; }
  [[nodiscard]] const GpuPools& gpu_pools() const { return built_->pools; }
  [[nodiscard]] const Warnings& warnings() const { return *warnings_; }
  [[nodiscard]] const Faults& faults() const { return *faults_; }
  [[nodiscard]] const Transport& transport() const { return transport_; }
  [[nodiscard]] MessageCosts message_costs(const GpuSpec& gpu) const;
  // The host that a job on these GPUs is timed for, as slowest_host() gives it.
  [[nodiscard]] HostSpec host_of(std::span<const GpuId> gpus) const;

  // Those of time 0. The first call computes them, since checking a scenario needs none.
  [[nodiscard]] const Routes& routes() const;
  // As it is at `time`, under these routes.
  [[nodiscard]] Network network(const Routes& routes, Time time = {}) const;

 private:
  struct Built {
    explicit Built(const ClusterSpec& spec);

    Warnings warnings;
    Topology topology;
    GpuPools pools;
  };
  struct RouteCache;

  template <class Change>
  [[nodiscard]] Cluster with(const Change& change) const;
  void apply_faults();

  std::shared_ptr<const ClusterSpec> spec_;
  std::shared_ptr<const Built> built_;
  std::shared_ptr<const Faults> faults_;
  std::shared_ptr<const Warnings> warnings_;  // of the fabric and of the faults
  Transport transport_;
  bool sites_adjoin_ = false;
  std::shared_ptr<RouteCache> healthy_routes_;
  std::shared_ptr<RouteCache> routes_;  // the same, unless a fault is there from the start
};

}  // namespace closim::inline network
