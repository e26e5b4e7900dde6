// How a collective job's ranks divide into communicators of one size.
#pragma once

#include "base/format.hpp"

namespace closim::inline collectives {

// A group takes `block` consecutive ranks out of every `stride`, until it has `size`. With a size of 2 and a
// stride of 8, the groups are {0, 8}, {1, 9} and so on to {7, 15}, and then {16, 24}.
struct RankGroups {
  std::uint32_t size = 1;
  std::uint32_t stride = 1;
  std::uint32_t block = 1;

  // The ranks fall into runs of this length, each of which holds whole groups.
  [[nodiscard]] std::uint64_t span() const { return std::uint64_t{size / block} * stride; }
  [[nodiscard]] std::uint32_t of(std::uint32_t rank) const {
    return static_cast<std::uint32_t>(rank / span()) * (stride / block) + rank % stride / block;
  }
  // The rank of the first group's member.
  [[nodiscard]] std::uint32_t member_of_first(std::uint32_t index) const {
    return index / block * stride + index % block;
  }
  // How many of the first group's members come before this rank.
  [[nodiscard]] std::uint32_t members_before(std::uint32_t rank) const {
    return std::min(rank / stride * block + std::min(rank % stride, block), size);
  }
  // "16 ranks", or "8 groups of 2 ranks".
  [[nodiscard]] std::string text(std::uint32_t ranks) const {
    return (ranks > size ? format_count(ranks / size, "group") + " of " : "") + format_count(size, "rank");
  }
};

}  // namespace closim::inline collectives
