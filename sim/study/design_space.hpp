// Lists and prices the designs that a search chooses among.
#pragma once

#include <functional>

#include "sim/scenario/scenario.hpp"

namespace closim {

struct Design {
  enum class Status : std::uint8_t { simulated, over_cost, over_power, too_slow, bounded, failed };

  std::uint32_t point = 0;            // its fabric, among the spec's combinations
  std::vector<std::string> settings;  // as --set takes them; the routing comes last
  std::string hardware;
  std::uint32_t tiers = 0;
  std::uint32_t rails = 0;
  std::uint32_t planes = 0;
  std::vector<double> ratios;  // from the leaves up
  TransportKind transport = {};
  std::string routing = {};
  double cost_usd = 0;
  double power_w = 0;

  Status status = Status::bounded;
  std::string error = {};
  double time_s = 0;  // of the first job or its step, if it was simulated
  std::optional<double> slowdown = {};
};

struct DesignSpace {
  ScenarioSource
      source;  // as the user wrote it, with absolute paths, and without what would fix the fabric's shape
  Scenario scenario;  // as it was read
  DesignSpec spec;
  // The cheapest first. One fabric's routings stand together, and those that spread traffic lead.
  std::vector<Design> designs = {};
  std::uint32_t unbuildable = 0;
  Warnings warnings = {};

  [[nodiscard]] std::uint32_t gpus() const { return scenario.fabric.gpus(); }
  // With the design's fabric and routing. Its document is still that of `scenario`.
  [[nodiscard]] Scenario scenario_of(const Design& design) const;
};

// `given` is `source` as it was read, with a `design` part. Combinations that give the same fabric count
// once.
DesignSpace list_designs(ScenarioSource source, Scenario given,
                         const std::function<void(double done)>& on_progress);

}  // namespace closim
