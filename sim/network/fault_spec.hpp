// The `faults` part of a scenario.
#pragma once

#include "base/section.hpp"

namespace closim::inline network {

struct FaultSpec {
  enum class Target : std::uint8_t { link, network_switch, random_links, random_switches };
  struct Name {
    std::string text;
    Location where;
  };

  Target target = Target::link;
  std::optional<std::uint32_t> link;    // by its id
  std::vector<Name> names;              // the switch, or the two ends of the link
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

}  // namespace closim::inline network
