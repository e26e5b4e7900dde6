// Numbers the fabric's parts that can fail, and finds the cables that each takes with it.
#pragma once

#include "base/log.hpp"
#include "sim/network/cluster.hpp"
#include "sim/operations/operations_spec.hpp"

namespace closim::inline operations {

inline const Log log_operations("operations");

struct Part {
  PartKind kind = PartKind::host;
  std::uint32_t index = 0;  // among those of its kind

  auto operator<=>(const Part&) const = default;
};

class Parts {
 public:
  // Finding the transceivers takes time, so it has none unless `spec` can make one fail.
  Parts(const Cluster& cluster, const FailureSpec& spec);

  [[nodiscard]] std::uint32_t count(PartKind kind) const;
  // None for a host.
  [[nodiscard]] std::vector<CableId> cables_of(Part part) const;
  // The link, the flap or the transceiver at the port that `link` leaves by. Copper has no transceiver.
  [[nodiscard]] std::optional<Part> at(PartKind kind, LinkId link) const;

 private:
  void find_transceivers(const Cluster& cluster);

  const Fabric& fabric_;
  std::uint32_t switches_;
  IdVector<LinkId, std::uint32_t> transceiver_of_;
  // The cables of transceiver t are those of `lanes_` from `first_lane_[t]` up to the next one's first.
  std::vector<std::uint32_t> first_lane_ = {0};
  std::vector<CableId> lanes_;
};

}  // namespace closim::inline operations
