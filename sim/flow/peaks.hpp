// A call's *peak* on a link is the share of it that the call would take if all its flows ran at their top
// rates. Neighboring links are kept in blocks, for vector instructions.
#pragma once

#include "topology/fabric/fabric.hpp"

namespace closim::flow {

// A link's booked peaks in the low bits, offset so that one bit shows a sum above its capacity. The high bits
// count its sleepers.
struct Booked {
  static constexpr std::uint64_t overbooked = std::uint64_t{1} << 43U;
  static constexpr std::uint64_t sleeper = overbooked << 1U;
  static constexpr std::uint64_t full =
      1U << 22U;  // whole numbers keep sums exact, and two million of these fit
  static constexpr std::uint64_t empty = overbooked - full - 1;

  static bool disturbs(std::uint64_t word) { return (word & overbooked) != 0 && word >= sleeper; }
};

class Peaks {
 public:
  static constexpr std::uint32_t block_size = 8;

  // Call in the order of the blocks, with each link's share of its capacity.
  void add_block(std::uint32_t block, const std::array<double, block_size>& shares);

  // Adds `times` (1, 0 or -1) the peaks and `sleepers` to the links' words, which are whole blocks. Returns
  // whether one of the links is overbooked.
  bool add_to(std::uint64_t* words, int times, int sleepers) const;
  [[nodiscard]] bool has(LinkId link) const;
  // Calls visit(link) for those that are overbooked and have sleepers.
  void for_each_disturbed(const std::uint64_t* words, const std::function<void(LinkId)>& visit) const;

  // Calls visit(block) once for each that it has a link in.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    for (const std::uint32_t block : blocks_) visit(block);
    for (std::size_t i = 0; i < singles_.size(); ++i) {
      const std::uint32_t block = singles_[i].link.value / block_size;
      if (i == 0 || block != singles_[i - 1].link.value / block_size) visit(block);
    }
  }

 private:
  struct Peak {
    LinkId link;
    std::uint32_t share;
  };

  std::vector<std::uint32_t> blocks_;
  std::vector<std::uint32_t> shares_;  // by block and link; 0 for a link that it does not use
  std::vector<Peak> singles_;          // where a block would be mostly empty
};

}  // namespace closim::flow
