// Runs of neighboring hosts that are simulated side by side. They follow from the fabric alone, so results do
// not depend on the number of threads.
#pragma once

#include "topology/fabric/fabric.hpp"

namespace closim::inline network {

using PartitionId = Id<struct PartitionTag>;

class PartitionSet {
 public:
  static constexpr std::uint32_t capacity = 64;
  static constexpr std::size_t tasks_to_wake = 512;

  static PartitionSet only(PartitionId id) {
    PartitionSet set;
    set.add(id);
    return set;
  }
  void add(PartitionId id) { bits_ |= std::uint64_t{1} << id.value; }
  void add(PartitionSet other) { bits_ |= other.bits_; }
  [[nodiscard]] bool has(PartitionId id) const { return (bits_ >> id.value & 1U) != 0; }
  [[nodiscard]] bool empty() const { return bits_ == 0; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(std::popcount(bits_)); }

  // In rising order.
  template <class Body>
  void for_each(const Body& body) const {
    for (std::uint64_t left = bits_; left != 0; left &= left - 1) {
      body(PartitionId{static_cast<std::uint32_t>(std::countr_zero(left))});
    }
  }
  // On several threads, if there are enough `tasks` in all to repay waking them. A task is about a cache
  // miss.
  template <class Body>
  void for_each_in_parallel(std::size_t tasks, const Body& body) const {
    if (tasks < tasks_to_wake || size() < 2) return for_each(body);
    spread(std::cref(body));
  }

 private:
  void spread(const std::function<void(PartitionId)>& body) const;

  std::uint64_t bits_ = 0;
};

class Partitions {
 public:
  // An NVLink domain is never split.
  Partitions(const Fabric& fabric, std::uint32_t least_gpus);

  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] PartitionSet all() const {
    PartitionSet set;
    for (PartitionId id{0}; id.value < count_; ++id) set.add(id);
    return set;
  }
  [[nodiscard]] PartitionId of(HostId host) const { return of_host_[host]; }
  // What is in no host is in the first partition.
  [[nodiscard]] PartitionId of(TerminalId terminal) const {
    const HostId host = fabric_.terminal(terminal).host;
    return host.valid() ? of(host) : PartitionId{0};
  }

 private:
  const Fabric& fabric_;
  IdVector<HostId, PartitionId> of_host_;
  std::uint32_t count_;
};

}  // namespace closim::inline network
