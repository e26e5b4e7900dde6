// Estimates a run's memory before anything is built. docs/speed.md says what it leaves out.
#pragma once

#include "sim/scenario/scenario.hpp"

namespace closim::inline scenario {

// How far a command takes a scenario.
enum class Depth : std::uint8_t { fabric, routes, jobs };

Bytes estimate_memory(const Scenario& scenario, Depth depth);

// Another machine might not refuse this.
class MemoryRefusal : public InputError {
 public:
  using InputError::InputError;
};

// Throws a MemoryRefusal if that is more than the machine has, unless the scenario is forced.
void require_memory(const Scenario& scenario, Depth depth);

// Reads a scenario, and requires its memory.
Scenario load_scenario(ScenarioSource source, Depth depth, bool forced);

}  // namespace closim::inline scenario
