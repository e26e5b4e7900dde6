// Counts the work on cables that turns one fabric into another.
#pragma once

#include "topology/builders/topology.hpp"

namespace closim::inline plan {

struct CableChanges {
  std::uint64_t kept = 0;   // both ends stay in their ports
  std::uint64_t moved = 0;  // one end does
  std::uint64_t added = 0;
  std::uint64_t removed = 0;
};

// A fabric's cables, by the ports that they join. Two fabrics share a port if its device has the same name
// and model in both, and it has the same number and speed.
class CabledPorts {
 public:
  explicit CabledPorts(const Topology& topology);

  [[nodiscard]] CableChanges changes_to(const CabledPorts& later) const;

 private:
  using PortKey = std::size_t;  // a hash
  std::vector<std::array<PortKey, 2>> cables_;
};

}  // namespace closim::inline plan
