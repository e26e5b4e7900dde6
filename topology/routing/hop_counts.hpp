// The fewest hops between every two switches of a subnet.
#pragma once

#include <cstdint>
#include <vector>

#include "topology/routing/subnet.hpp"

namespace closim::inline routing {

class HopCounts {
 public:
  static constexpr std::uint8_t unreachable = 0xFF;

  explicit HopCounts(const Subnet& subnet);

  [[nodiscard]] std::uint8_t between(SwitchId at, SwitchId target) const {
    return hops_[target.value * count_ + at.value];
  }

 private:
  std::size_t count_;
  std::vector<std::uint8_t> hops_;
};

}  // namespace closim::inline routing
