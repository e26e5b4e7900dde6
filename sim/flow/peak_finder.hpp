// Adds up what a call's flows put on each link. Each thread needs its own.
#pragma once

#include "sim/flow/call.hpp"

namespace closim::flow {

class PeakFinder {
 public:
  // Once the call's limits have ids: finds its flows' top rates, its peaks, and the links that it overloads.
  void find(Call& call, const FlowNetwork& network);

 private:
  struct Block {
    std::array<double, Peaks::block_size> shares;
    // A hash of the link's flows and their loads. Later, its place among the overloaded ones, from 1.
    std::array<std::uint64_t, Peaks::block_size> marks;
  };

  Block& block_of(LinkId link);
  bool find_overloaded(Call& call, const FlowNetwork& network);

  std::vector<std::uint32_t> places_;  // by block of links, from 1
  std::vector<std::uint32_t> used_;
  std::vector<Block> blocks_;
};

}  // namespace closim::flow
