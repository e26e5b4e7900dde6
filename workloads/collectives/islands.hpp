// A collective's members by NVLink domain, and the channels that their NICs allow.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "workloads/collectives/collective.hpp"

namespace closim {

// An island is the members that share a domain. Its doors are those with a NIC that no earlier one uses.
class Islands {
 public:
  explicit Islands(const CollectiveCall& call);

  [[nodiscard]] std::uint32_t count() const { return size32(islands_); }
  // Every channel crosses every island, so the one with the fewest NICs sets their number.
  [[nodiscard]] std::uint32_t channels() const { return channels_; }
  [[nodiscard]] std::uint32_t largest() const { return largest_; }
  // The root is the first member of the first island.
  [[nodiscard]] std::span<const GpuId> members(std::uint32_t island) const {
    return std::span(order_).subspan(islands_[island].first, islands_[island].size);
  }
  [[nodiscard]] std::uint32_t door_index(std::uint32_t island, std::uint32_t channel) const {
    return doors_[islands_[island].first_door + channel];
  }
  [[nodiscard]] GpuId door(std::uint32_t island, std::uint32_t channel) const {
    return members(island)[door_index(island, channel)];
  }
  // Appends the island's members, starting with the channel's door.
  void append_from_door(std::uint32_t island, std::uint32_t channel, std::vector<GpuId>& order) const;

 private:
  struct Island {
    std::uint32_t first;
    std::uint32_t size;
    std::uint32_t first_door;
    std::uint32_t doors;
  };

  std::vector<GpuId> order_;
  std::vector<std::uint32_t> doors_;  // as offsets into their islands
  std::vector<Island> islands_;
  std::uint32_t channels_ = 1;
  std::uint32_t largest_ = 1;
};

}  // namespace closim
