#include "sim/flow/peaks.hpp"

// Highway compiles this file once for each instruction set, and picks one when the program runs.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/flow/peaks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace closim::flow::HWY_NAMESPACE {

// Returns the bits that are set in any of the words that it has a share of.
std::uint64_t add_blocks(std::uint64_t* words, const std::uint32_t* blocks, const std::uint32_t* shares,
                         std::size_t count, int times, std::uint64_t sleepers) {
  namespace simd = hwy::HWY_NAMESPACE;
  const simd::CappedTag<std::uint64_t, Peaks::block_size> wide;
  const simd::Rebind<std::uint32_t, decltype(wide)> narrow;
  auto seen = simd::Zero(wide);
  for (std::size_t block = 0; block < count; ++block) {
    for (std::size_t lane = 0; lane < Peaks::block_size; lane += simd::Lanes(wide)) {
      std::uint64_t* const at = words + std::size_t{blocks[block]} * Peaks::block_size + lane;
      const auto share =
          simd::PromoteTo(wide, simd::LoadU(narrow, shares + block * Peaks::block_size + lane));
      const auto unused = simd::Eq(share, simd::Zero(wide));
      auto word = simd::Add(simd::LoadU(wide, at), simd::IfThenZeroElse(unused, simd::Set(wide, sleepers)));
      if (times > 0) word = simd::Add(word, share);
      if (times < 0) word = simd::Sub(word, share);
      simd::StoreU(word, wide, at);
      seen = simd::Or(seen, simd::IfThenZeroElse(unused, word));
    }
  }
  std::array<std::uint64_t, Peaks::block_size> lanes = {};
  simd::StoreU(seen, wide, lanes.data());
  return std::reduce(lanes.begin(), lanes.end(), std::uint64_t{0}, std::bit_or());
}

}  // namespace closim::flow::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace closim::flow {

HWY_EXPORT(add_blocks);

void Peaks::add_block(std::uint32_t block, const std::array<double, block_size>& shares) {
  constexpr std::ptrdiff_t fewest_in_block = 3;
  const bool in_block = block_size - std::ranges::count(shares, 0) >= fewest_in_block;
  if (in_block) blocks_.push_back(block);
  for (std::uint32_t lane = 0; lane < block_size; ++lane) {
    const auto share = static_cast<std::uint32_t>(
        shares[lane] > 0 ? std::clamp<double>(shares[lane] * Booked::full, 1, Booked::full) : 0);
    if (in_block) shares_.push_back(share);
    if (!in_block && share > 0) singles_.push_back({LinkId{block * block_size + lane}, share});
  }
}

bool Peaks::add_to(std::uint64_t* words, int times, int sleepers) const {
  const std::uint64_t count = static_cast<std::uint64_t>(sleepers) * Booked::sleeper;
  std::uint64_t seen = blocks_.empty()
                           ? 0
                           : HWY_DYNAMIC_DISPATCH(add_blocks)(words, blocks_.data(), shares_.data(),
                                                              blocks_.size(), times, count);
  for (const Peak& peak : singles_) {
    words[peak.link.value] += static_cast<std::uint64_t>(times) * peak.share + count;
    seen |= words[peak.link.value];
  }
  return (seen & Booked::overbooked) != 0;
}

bool Peaks::has(LinkId link) const {
  const auto block = std::ranges::lower_bound(blocks_, link.value / block_size);
  if (block == blocks_.end() || *block != link.value / block_size)
    return std::ranges::binary_search(singles_, link, {}, &Peak::link);
  return shares_[static_cast<std::size_t>(block - blocks_.begin()) * block_size + link.value % block_size] !=
         0;
}

void Peaks::for_each_disturbed(const std::uint64_t* words, const std::function<void(LinkId)>& visit) const {
  for (const std::uint32_t block : blocks_) {
    const std::span<const std::uint64_t, block_size> own(words + std::size_t{block} * block_size, block_size);
    if (!Booked::disturbs(std::reduce(own.begin(), own.end(), std::uint64_t{0}, std::bit_or()))) continue;
    for (LinkId link{block * block_size}; link.value < (block + 1) * block_size; ++link) {
      if (Booked::disturbs(words[link.value])) visit(link);
    }
  }
  for (const Peak& peak : singles_) {
    if (Booked::disturbs(words[peak.link.value])) visit(peak.link);
  }
}

}  // namespace closim::flow
#endif
