// The load and the health of each cable, over a whole run or in one interval of it.
#pragma once

#include "sim/views/views.hpp"

namespace closim::inline views {

// Of some cables together.
struct ViewLoad {
  std::uint32_t cables = 0;
  std::uint32_t down = 0;
  std::uint32_t slowed = 0;
  double gbps = 0;
  double highest = 0;  // of CableLoads::fullness(), in either direction

  void add(const ViewLoad& other) {
    *this = {cables + other.cables, down + other.down, slowed + other.slowed, gbps + other.gbps,
             std::max(highest, other.highest)};
  }
};

// It refers to what it is made from.
class CableLoads {
 public:
  // Over the whole run.
  explicit CableLoads(const Views& views);
  CableLoads(const Views& views, const LinkLoads& by_interval, std::uint32_t interval);

  // A link's bytes over what it could have carried at its full speed. 0 if no job ran.
  [[nodiscard]] double utilization(LinkId link) const;
  // The same over its lasting_health(). A link that is slowed to 25% and carries 25% is full.
  [[nodiscard]] double fullness(LinkId link) const;
  [[nodiscard]] LinkId busier_link(CableId cable) const {
    return utilization(down_link(cable)) > utilization(up_link(cable)) ? down_link(cable) : up_link(cable);
  }
  [[nodiscard]] ViewLoad of(CableId cable) const;
  // The share of its speed that the cable has at its worst in this time, and the share that faults leave it
  // throughout.
  [[nodiscard]] double lowest_health(CableId cable) const { return lowest_.share(cable); }
  [[nodiscard]] double lasting_health(CableId cable) const { return lasting_.share(cable); }

 private:
  CableLoads(const Views& views, const LinkLoads* loads, Time start, Time span);

  const Fabric& fabric_;
  const LinkLoads* loads_;
  std::uint32_t first_class_ = 0;
  std::uint32_t classes_ = 1;
  Time span_;
  Health lowest_;
  Health lasting_;
};

}  // namespace closim::inline views
