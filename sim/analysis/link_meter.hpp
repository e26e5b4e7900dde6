// Reads the load of each link in a pass, against the speed that faults left it.
#pragma once

#include "sim/analysis/result.hpp"
#include "sim/run/run.hpp"

namespace closim::inline analysis {

double bytes_on(LinkId link, const LinkLoads& loads);

// It refers to the pass, which must have counted its loads.
class LinkMeter {
 public:
  // Over the whole pass.
  explicit LinkMeter(const RunRecord& pass) : LinkMeter(pass, pass.start(), pass.span()) {}
  LinkMeter(const RunRecord& pass, Time start, Time span);

  [[nodiscard]] double bytes_per_second(LinkId link) const {
    return health_.bits_per_second(fabric_, link) / 8;
  }
  [[nodiscard]] bool is_slowed(LinkId link) const { return health_.share(cable_of(link)) < 1; }
  [[nodiscard]] double bytes(LinkId link) const { return bytes_on(link, loads_); }

  // Bytes over what the link could have carried: all of its bytes, or these.
  [[nodiscard]] double utilization(LinkId link) const { return utilization(link, bytes(link)); }
  [[nodiscard]] double utilization(LinkId link, double bytes) const {
    return utilization_of(bytes, bytes_per_second(link), span_);
  }
  [[nodiscard]] LinkLoad load(LinkId link) const { return load(link, bytes(link)); }
  [[nodiscard]] LinkLoad load(LinkId link, double bytes) const;

 private:
  const Fabric& fabric_;
  const LinkLoads& loads_;
  Time span_;
  Health health_;
};

}  // namespace closim::inline analysis
