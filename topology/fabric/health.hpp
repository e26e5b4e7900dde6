// The share of its speed that each cable has left after faults: 1 if it is healthy, and 0 if it is down.
#pragma once

#include "topology/fabric/fabric.hpp"

namespace closim::inline fabric {

class Health {
 public:
  [[nodiscard]] bool perfect() const { return faulty_.empty(); }
  [[nodiscard]] double share(CableId cable) const { return is_faulty(cable) ? faulty_share(cable) : 1; }
  [[nodiscard]] bool up(LinkId link) const { return share(cable_of(link)) > 0; }
  [[nodiscard]] double bits_per_second(const Fabric& fabric, LinkId link) const {
    return fabric.type(link).speed.real() * fabric.type(link).usable * share(cable_of(link));
  }
  [[nodiscard]] double lost_gbps(const Fabric& fabric) const;
  // The cables whose share differs, in order.
  [[nodiscard]] std::vector<CableId> differences(const Health& other) const;

  // Call in the order of the cables.
  void limit(CableId cable, double share);

 private:
  struct Faulty {
    CableId cable;
    double share;

    auto operator<=>(const Faulty&) const = default;
  };

  [[nodiscard]] bool is_faulty(CableId cable) const {
    return cable.value < is_faulty_.size() && is_faulty_[cable.value];
  }
  [[nodiscard]] double faulty_share(CableId cable) const;

  std::vector<Faulty> faulty_;
  std::vector<bool> is_faulty_;
};

}  // namespace closim::inline fabric
