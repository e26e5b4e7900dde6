#include "sim/flow/peak_finder.hpp"

#include <unordered_set>

#include "base/hash.hpp"

namespace closim::flow {

inline PeakFinder::Block& PeakFinder::block_of(LinkId link) {
  const std::uint32_t block = link.value / Peaks::block_size;
  if (block >= places_.size()) places_.resize(2 * std::size_t{block} + 1);
  if (places_[block] == 0) {
    used_.push_back(block);
    blocks_.emplace_back();
    places_[block] = size32(blocks_);
  }
  return blocks_[places_[block] - 1];
}

// Returns whether a switch's port is among them.
bool PeakFinder::find_overloaded(Call& call, const FlowNetwork& network) {
  bool in_switch = false;
  std::unordered_set<std::uint64_t> seen;
  for (const std::uint32_t index : used_) {
    Block& block = blocks_[places_[index] - 1];
    for (std::uint32_t lane = 0; lane < Peaks::block_size; ++lane) {
      const LinkId link{index * Peaks::block_size + lane};
      const bool is_overloaded = block.shares[lane] > 1 + 1e-12;
      const bool is_new = is_overloaded && seen.insert(block.marks[lane]).second;
      if (is_new) call.overloaded.push_back(link);
      block.marks[lane] = is_new ? call.overloaded.size() : 0;
      in_switch = in_switch || (is_overloaded && network.leaves_switch(link));
    }
  }
  for (std::uint32_t use = 0; use < call.links.size() && !call.overloaded.empty(); ++use) {
    const std::uint64_t place = block_of(call.links[use]).marks[call.links[use].value % Peaks::block_size];
    if (place > 0) call.overloading.emplace_back(use, static_cast<std::uint32_t>(place - 1));
  }
  return in_switch;
}

void PeakFinder::find(Call& call, const FlowNetwork& network) {
  bool queues_in_switch = call.outruns_receiver;
  for (Route& route : call.routes) {
    route.top_rate = route.cap;
    for (std::uint32_t use = route.first_use; use < route.last_use; ++use) {
      const double rate = network.capacity(call.links[use]) / call.weights[use];
      if (rate >= route.top_rate) continue;
      route.top_rate = rate;
      route.tightest = call.links[use];
    }
    queues_in_switch =
        queues_in_switch || (route.top_rate < route.free_rate() && network.leaves_switch(route.tightest));
    for (std::uint32_t use = route.first_use; use < route.last_use; ++use) {
      const LinkId link = call.links[use];
      const double share = call.weights[use] * route.top_rate / network.capacity(link);
      Block& block = block_of(link);
      block.shares[link.value % Peaks::block_size] += share;
      block.marks[link.value % Peaks::block_size] +=
          hash(route.first_use, std::bit_cast<std::uint64_t>(share));
    }
  }
  std::ranges::sort(used_);
  queues_in_switch = find_overloaded(call, network) || queues_in_switch;
  for (const std::uint32_t index : used_) {
    std::array<double, Peaks::block_size>& shares = blocks_[places_[index] - 1].shares;
    // Pauses from its own queues could reach any of its links.
    for (std::uint32_t lane = 0; lane < Peaks::block_size && queues_in_switch && call.pushes; ++lane) {
      if (shares[lane] > 0 && !network.fabric().is_nvlink(LinkId{index * Peaks::block_size + lane}))
        shares[lane] = 1;
    }
    call.peaks.add_block(index, shares);
    places_[index] = 0;
  }
  used_.clear();
  blocks_.clear();
}

}  // namespace closim::flow
