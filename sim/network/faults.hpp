// The `faults` part of a scenario, and what it does to each cable over time.
#pragma once

#include "base/section.hpp"
#include "sim/network/network.hpp"

namespace closim::inline network {

struct FaultSpec {
  enum class Target : std::uint8_t { link, network_switch, random_links, random_switches, stuck_nic };
  struct Name {
    std::string text;
    Location where;
  };

  Target target = Target::link;
  std::optional<std::uint32_t> link;    // by its id
  std::vector<Name> names;              // the switch or the NIC, or the two ends of the link
  std::optional<std::uint32_t> cables;  // of those between the two ends; all if empty
  std::optional<std::uint32_t> cable;   // or just one of them, from 0
  double share = 0;                     // of a random target
  std::optional<std::uint32_t> tier;
  double speed = 0;  // the share that is left
  Time from;
  Time until = Time::never();
  Location where;
};

const Schema& fault_schema();
FaultSpec read_fault(Section section);

class Faults {
 public:
  // Throws an InputError for a name that the fabric lacks.
  Faults(std::span<const FaultSpec> specs, const Fabric& fabric, std::uint64_t seed, Warnings& warnings);

  // With these cables down from the start too.
  [[nodiscard]] Faults with_down(std::span<const CableId> cables) const;

  [[nodiscard]] bool empty() const { return empty_; }
  [[nodiscard]] Health health_at(Time time) const { return lasting_health(time, time + Time{1}); }
  // The lowest that each cable reaches from `start` up to `end`, and the same by only the faults that last
  // all that time.
  [[nodiscard]] Health lowest_health(Time start, Time end) const {
    return lasting_health(end - Time{1}, start + Time{1});
  }
  [[nodiscard]] Health lasting_health(Time start, Time end) const;
  // The mean of each cable over that time.
  [[nodiscard]] Health mean_health(Time start, Time end) const;
  [[nodiscard]] std::vector<StuckPort> stuck_at(Time time) const;
  // The times after 0 at which a fault begins or is repaired, in order.
  [[nodiscard]] std::vector<Time> changes() const;
  // The first time at which the most capacity is missing.
  [[nodiscard]] Time worst_moment() const;

 private:
  struct CableFault {
    CableId cable;
    double speed;
    Time from;
    Time until;
  };

  [[nodiscard]] static double mean_share(std::span<const CableFault> of_one_cable, Time start, Time end);

  const Fabric& fabric_;
  std::vector<CableFault> faults_;  // by cable
  std::vector<CableFault> stuck_;   // the cables of stuck NICs, which stay up
  bool empty_ = true;
};

}  // namespace closim::inline network
