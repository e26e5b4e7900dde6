// How an Ultra Ethernet sender picks each packet's entropy, which switches hash to pick its path.
// REPS is from Bonato et al., "REPS: Recycled Entropy Packet Spraying" (arXiv 2407.21625), with the figures
// of uet-htsim.
#pragma once

#include "base/hash.hpp"
#include "sim/packet/queue_pair.hpp"

namespace closim::packet {

class PathChooser {
 public:
  // After a timeout, REPS keeps to the paths that it knows for this long.
  static constexpr Time freeze = Time::nanoseconds(10'000'000);

  PathChooser(PathChoice choice, std::uint64_t seed) : choice_(choice), random_(seed) {}

  std::uint8_t next() {
    if (choice_ == PathChoice::oblivious) {
      if (turn_ == 0) shuffle_ = draw();
      return static_cast<std::uint8_t>(take_turn() ^ shuffle_);
    }
    if (to_explore_ > 0) {
      --to_explore_;
      return draw();
    }
    if (frozen_ && good_count_ > 0) return good_.at(take_turn() % std::min(good_count_, kept));
    if (unused_ == 0) return draw();
    const std::uint32_t oldest = good_count_ - unused_;
    --unused_;
    return good_.at(oldest % kept);
  }

  void on_ack(std::uint8_t entropy, bool marked, Time now) {
    if (frozen_ && now > frozen_until_) {
      frozen_ = false;
      good_count_ = 0;
      unused_ = 0;
      to_explore_ = explored_after_freeze;
    }
    if (marked) return;
    good_.at(good_count_ % kept) = entropy;
    ++good_count_;
    unused_ = std::min(unused_ + 1, kept);
  }

  void on_timeout(Time now) {
    if (frozen_ || to_explore_ > 0) return;
    frozen_ = true;
    frozen_until_ = now + freeze;
  }

 private:
  static constexpr std::uint32_t kept = 8;
  static constexpr std::uint32_t explored_after_freeze = 16;

  std::uint8_t draw() { return static_cast<std::uint8_t>(random_.below(1U << entropy_bits)); }
  std::uint8_t take_turn() { return turn_++; }

  PathChoice choice_;
  Random random_;
  std::uint8_t turn_ = 0;
  std::uint8_t shuffle_ = 0;  // of the oblivious order, drawn for each round

  std::array<std::uint8_t, kept> good_ = {};  // the last entropies that came back unmarked, in a circle
  std::uint32_t good_count_ = 0;
  std::uint32_t unused_ = 0;  // the newest so many of those
  std::uint32_t to_explore_ = 0;
  bool frozen_ = false;
  Time frozen_until_;
};

}  // namespace closim::packet
