// The scenario's `tolerance`: the share of its time by which a transfer may be off.
#pragma once

#include <algorithm>
#include <bit>

#include "base/units.hpp"

namespace closim::flow {

struct Tolerance {
  double share = 0;

  [[nodiscard]] bool exact() const { return share == 0; }
  // Rounds to a multiple of a power of two, so that times which are nearly equal become equal, and are one
  // event. The result is no earlier than `now`.
  [[nodiscard]] Time round(Time time, Time start, Time now) const {
    if (exact() || time > Time::horizon()) return time;
    const auto allowed = static_cast<std::uint64_t>(share * (time - start).real());
    const auto step = static_cast<std::int64_t>(std::bit_floor(allowed | 1U));
    return std::max(Time{(time.value + step / 2) / step * step}, now);
  }
};

}  // namespace closim::flow
