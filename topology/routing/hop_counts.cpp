#include "topology/routing/hop_counts.hpp"

#include <atomic>
#include <bit>

#include "base/parallel.hpp"

namespace closim::inline routing {

// Runs a breadth-first search from every switch at once, with one bit for each search. After h rounds, a
// switch's set bits are the switches within h hops of it.
HopCounts::HopCounts(const Subnet& subnet)
    : count_(subnet.switches.size()), hops_(count_ * count_, unreachable) {
  const auto words = divide_up<std::size_t>(count_, 64);
  std::vector<std::uint64_t> reached(count_ * words);
  for (std::size_t at = 0; at < count_; ++at) {
    hops_[at * count_ + at] = 0;
    reached[at * words + at / 64] = std::uint64_t{1} << (at % 64);
  }
  std::atomic<bool> grew = true;
  for (std::uint8_t distance = 1; distance < unreachable && grew.exchange(false); ++distance) {
    const std::vector<std::uint64_t> before = reached;
    parallel_for(size32(subnet.switches), [&](std::uint32_t at) {
      for (const Subnet::Trunk& trunk : subnet.switches[SwitchId{at}].trunks) {
        for (std::size_t w = 0; w < words; ++w)
          reached[at * words + w] |= before[trunk.peer.value * words + w];
      }
      bool found = false;
      for (std::size_t w = 0; w < words; ++w) {
        for (std::uint64_t fresh = reached[at * words + w] ^ before[at * words + w]; fresh != 0;
             fresh &= fresh - 1) {
          hops_[at * count_ + w * 64 + static_cast<std::size_t>(std::countr_zero(fresh))] = distance;
          found = true;
        }
      }
      if (found) grew = true;
    });
  }
}

}  // namespace closim::inline routing
