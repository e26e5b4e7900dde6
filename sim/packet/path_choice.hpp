// How an Ultra Ethernet sender picks each packet's entropy, which switches hash to pick its path.
// REPS is from Bonato et al., "REPS: Recycled Entropy Packet Spraying" (arXiv 2407.21625), with the figures
// of uet-htsim.
#pragma once

#include <array>
#include <cstdint>

#include "base/hash.hpp"
#include "sim/network/packet_spec.hpp"

namespace closim::packet {

class PathChooser {
 public:
  // After a timeout, REPS keeps to the paths that it knows for this long.
  static constexpr Time freeze = Time::nanoseconds(10'000'000);

  PathChooser(PathChoice choice, std::uint64_t seed) : choice_(choice), random_(seed) {}

  std::uint8_t next();
  void on_ack(std::uint8_t entropy, bool marked, Time now);
  void on_timeout(Time now);

 private:
  static constexpr std::uint32_t kept = 8;

  std::uint8_t draw();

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
