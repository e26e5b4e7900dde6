// Moves jobs' ranks off hosts that they cannot use, onto spare hosts and back.
//
// A spare in the same NVLink domain comes first, as an idle tray of an NVL72 rack. Otherwise the ranks that
// must share a domain move together, to the nearest domain with room for them. Ranks return to their own
// hosts at the first restart after the repair.
#pragma once

#include "sim/operations/fabric_state.hpp"
#include "sim/run/run_spec.hpp"

namespace closim::inline operations {

struct SparePool {
  std::map<DomainId, std::vector<HostId>> hosts;
  std::uint32_t count = 0;
};

// The idle hosts in the jobs' own domains, and as many others as the spec asks for. Throws an InputError if
// there are too few.
SparePool find_spares(const Fabric& fabric, const FabricUse& use, const RunSpec& jobs,
                      const OperationsSpec& spec);

class Spares {
 public:
  Spares(const Fabric& fabric, const FabricUse& use, const RunSpec& jobs, const SparePool& pool,
         const FabricState& state);

  // The jobs' hosts that stand on one of these and have just become unusable.
  [[nodiscard]] std::vector<JobHostId> newly_unusable(std::span<const HostId> hosts) const;
  // Notes which of these the jobs can use now.
  void update(std::span<const HostId> hosts);
  // For a job that has stopped. Returns whether all its ranks now have usable hosts.
  bool replace_hosts(JobId job);

  // The jobs whose ranks are on this host now.
  [[nodiscard]] std::vector<JobHostId> users_of(HostId host) const;
  [[nodiscard]] std::vector<GpuId> gpus_of(JobId job) const;
  // The hosts whose ranks are now in another NVLink domain.
  [[nodiscard]] std::uint32_t hosts_moved() const { return hosts_moved_; }
  // A hash of who stands in for whom, which is 0 if nobody does.
  [[nodiscard]] std::uint64_t identity() const { return identity_; }

 private:
  struct StandIn {
    HostId spare;
    std::uint32_t together;  // it moved with a block of so many consecutive ranks
  };
  struct JobState {
    std::map<JobHostId, StandIn> stand_ins;
    std::set<JobHostId> unusable;
  };

  [[nodiscard]] const JobState& state_of(JobHostId id) const { return jobs_[use_.job_hosts[id].job]; }
  [[nodiscard]] HostId place_of(JobHostId id) const;
  [[nodiscard]] GpuId gpu_on(HostId host, const JobHost& own, std::uint32_t rank) const;
  [[nodiscard]] bool can_use(JobHostId id, HostId host) const;
  [[nodiscard]] std::vector<JobHostId> block_of(JobHostId id, std::uint32_t together) const;
  [[nodiscard]] std::vector<HostId> free_spares(const std::vector<HostId>& spares,
                                                std::span<const JobHostId> block) const;
  [[nodiscard]] std::vector<HostId> nearest_spares(std::span<const JobHostId> block) const;
  bool replace(JobHostId id);
  void move(JobHostId id, HostId host, std::uint32_t together);

  const Fabric& fabric_;
  const FabricUse& use_;
  const RunSpec& spec_;
  const SparePool& pool_;
  const FabricState& state_;
  IdVector<JobId, JobState> jobs_;
  IdVector<HostId, JobHostId> borrower_;
  std::uint32_t hosts_moved_ = 0;
  std::uint64_t identity_ = 0;
};

}  // namespace closim::inline operations
