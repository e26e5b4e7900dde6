// The links of a transfer whose packets the switches copy or reduce.
#pragma once

#include "sim/network/edge_router.hpp"

namespace closim::inline network {

// One edge over one of its GPUs' ports.
struct Branch {
  std::uint32_t edge;
  std::uint32_t stripes;
  bool routed = false;
  Time delay = {};                 // of its whole path
  std::vector<LinkId> links = {};  // those of its path that no earlier branch has, which carry the data once
};

// Of the edges that cross the fabric, in their order. Each port of the GPUs has a tree of its own in each
// plane where a destination is. A source that is not in that plane sends through a GPU of its host that is.
std::vector<Branch> find_branches(const EdgeRouter& router, Shape shape, std::span<const Edge> edges);

}  // namespace closim::inline network
