// Finds a node by the name or the GUID that a user gave.
#pragma once

#include "sim/network/faults.hpp"

namespace closim::inline network {

// Lists the names when the first is asked for.
class NodeFinder {
 public:
  explicit NodeFinder(const Fabric& fabric) : fabric_(fabric) {}

  // Throws an InputError if the fabric has none.
  NodeId find(const FaultSpec::Name& wanted, bool switch_only);

 private:
  const Fabric& fabric_;
  std::unordered_map<std::string, NodeId> by_name_;
  std::unordered_map<Guid, NodeId> by_guid_;
};

}  // namespace closim::inline network
