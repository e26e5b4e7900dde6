#include "sim/packet/path_choice.hpp"

#include <algorithm>

#include "sim/packet/queue_pair.hpp"

namespace closim::packet {
namespace {

constexpr std::uint32_t explored_after_freeze = 16;

}  // namespace

std::uint8_t PathChooser::draw() { return static_cast<std::uint8_t>(random_.below(1U << entropy_bits)); }

std::uint8_t PathChooser::next() {
  if (choice_ == PathChoice::oblivious) {
    if (turn_ == 0) shuffle_ = draw();
    return static_cast<std::uint8_t>(turn_++ ^ shuffle_);
  }
  if (to_explore_ > 0) {
    --to_explore_;
    return draw();
  }
  if (frozen_ && good_count_ > 0) return good_.at(turn_++ % std::min(good_count_, kept));
  return unused_ > 0 ? good_.at((good_count_ - unused_--) % kept) : draw();
}

void PathChooser::on_ack(std::uint8_t entropy, bool marked, Time now) {
  if (frozen_ && now > frozen_until_) {
    frozen_ = false;
    good_count_ = unused_ = 0;
    to_explore_ = explored_after_freeze;
  }
  if (marked) return;
  good_.at(good_count_++ % kept) = entropy;
  unused_ = std::min(unused_ + 1, kept);
}

void PathChooser::on_timeout(Time now) {
  if (frozen_ || to_explore_ > 0) return;
  frozen_ = true;
  frozen_until_ = now + freeze;
}

}  // namespace closim::packet
