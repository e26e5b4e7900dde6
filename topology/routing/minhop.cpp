#include "topology/routing/minhop.hpp"

#include <atomic>
#include <bit>

#include "base/parallel.hpp"
#include "topology/routing/port_balancer.hpp"

namespace closim {
namespace {

constexpr std::uint8_t unreachable = 0xFF;

// The hops between every two switches, as a row for each switch. All the breadth-first searches run at once,
// 64 to a word: after h rounds, a switch's bits are the switches within h hops of it.
std::vector<std::uint8_t> hop_counts(const Subnet& subnet) {
  const std::size_t count = subnet.switches.size();
  const auto words = divide_up<std::size_t>(count, 64);
  std::vector<std::uint8_t> hops(count * count, unreachable);
  std::vector<std::uint64_t> reached(count * words);
  for (std::size_t at = 0; at < count; ++at) {
    hops[at * count + at] = 0;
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
          hops[at * count + w * 64 + static_cast<std::size_t>(std::countr_zero(fresh))] = distance;
          found = true;
        }
      }
      if (found) grew = true;
    });
  }
  return hops;
}

}  // namespace

ForwardingTables route_minhop(const Subnet& subnet) {
  const std::vector<std::uint8_t> hops = hop_counts(subnet);
  return balance_ports(subnet, [&](SwitchId at, SwitchId target, std::vector<Slot>& slots) {
    const std::uint8_t* const to_target = &hops[target.value * subnet.switches.size()];
    for (const Subnet::Trunk& trunk : subnet.switches[at].trunks) {
      if (to_target[trunk.peer.value] < to_target[at.value]) slots.push_back(trunk.slot);
    }
  });
}

}  // namespace closim
