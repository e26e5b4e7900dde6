// What each of the subnet manager's routing engines is given, and what it gives back.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/cancel.hpp"
#include "base/diagnostics.hpp"
#include "topology/routing/routing_spec.hpp"
#include "topology/routing/subnet.hpp"

namespace closim::inline routing {

struct EngineInput {
  const Fabric& fabric;
  const Subnet& subnet;
  const SubnetManagerSpec& spec;
  std::optional<std::vector<SwitchId>> roots;  // none if they were not given
  const ForwardingTables* previous;            // the tables before a fault, or null
  Warnings& warnings;
  CancelFlag cancel;  // which the engines that can take minutes check
};

// The virtual lane of the traffic from each switch to each LID.
struct Lanes {
  std::uint32_t count = 1;
  IdVector<SwitchId, std::vector<std::uint8_t>> of;  // empty while there is one lane
};

struct EngineOutput {
  ForwardingTables tables;
  Lanes lanes = {};
};

// The tables, or why the engine cannot route this subnet. minhop then runs in its place, as in OpenSM.
using EngineResult = std::variant<EngineOutput, std::string>;

EngineResult route_minhop(const EngineInput& input);
EngineResult route_updn(const EngineInput& input);
EngineResult route_dnup(const EngineInput& input);
EngineResult route_ftree(const EngineInput& input);
EngineResult route_sssp(const EngineInput& input);
EngineResult route_dfsssp(const EngineInput& input);
EngineResult route_from_file(const EngineInput& input);

}  // namespace closim::inline routing
