// Times, sizes and rates as distinct types.
#pragma once

#include <compare>
#include <limits>

#include "base/standard.hpp"

namespace closim::inline base {

// A whole number of some unit. Quantities of one kind add and compare; kinds do not mix.
template <class Self>
struct Quantity {
  std::int64_t value = 0;

  constexpr auto operator<=>(const Quantity&) const = default;
  [[nodiscard]] constexpr double real() const { return static_cast<double>(value); }

  friend constexpr Self operator+(Self a, Self b) { return Self{a.value + b.value}; }
  friend constexpr Self operator-(Self a, Self b) { return Self{a.value - b.value}; }
  friend constexpr Self operator*(Self a, std::int64_t times) { return Self{a.value * times}; }
  friend constexpr Self operator/(Self a, std::int64_t parts) { return Self{a.value / parts}; }
  friend constexpr double operator/(Self a, Self b) { return a.real() / b.real(); }
  friend constexpr Self& operator+=(Self& a, Self b) { return a = a + b; }
  friend constexpr Self& operator-=(Self& a, Self b) { return a = a - b; }
};

// Picoseconds.
struct Time : Quantity<Time> {
  static constexpr std::int64_t per_second = 1'000'000'000'000;

  constexpr Time() = default;
  constexpr explicit Time(std::int64_t picoseconds) : Quantity{picoseconds} {}

  static constexpr Time never() { return Time{std::numeric_limits<std::int64_t>::max()}; }
  // The end of simulated time, about 23 days. A sum of four such times still fits in 64 bits.
  static constexpr Time horizon() { return Time{2'000'000 * per_second}; }
  static constexpr Time nanoseconds(std::int64_t count) { return Time{count * 1000}; }

  // Rounds to the nearest picosecond, and saturates just past the horizon.
  static constexpr Time rounded(double picoseconds) {
    if (!(picoseconds <= horizon().real())) return horizon() + Time{1};
    const auto whole = static_cast<std::int64_t>(picoseconds);
    return Time{picoseconds - static_cast<double>(whole) < 0.5 ? whole : whole + 1};
  }
  static constexpr Time from_seconds(double seconds) { return rounded(seconds * per_second); }

  [[nodiscard]] constexpr double seconds() const { return real() / per_second; }
};

// Microseconds: the coarse clock of failures and repairs, which run for longer than a Time can hold.
struct Duration : Quantity<Duration> {
  static constexpr double per_second = 1e6;
  static constexpr double day_s = 86'400;
  static constexpr double year_s = 365 * day_s;

  constexpr Duration() = default;
  constexpr explicit Duration(std::int64_t microseconds) : Quantity{microseconds} {}

  // About 70,000 years. A sum of four still fits in 64 bits.
  static constexpr Duration never() { return Duration{(std::int64_t{1} << 61) - 1}; }
  // Rounds to the nearest microsecond, and saturates at never.
  static constexpr Duration from_seconds(double seconds) {
    const double halves = 2 * seconds * per_second;
    return halves < 2 * never().real() ? Duration{(static_cast<std::int64_t>(halves) + 1) / 2} : never();
  }

  [[nodiscard]] constexpr double seconds() const { return real() / per_second; }
};

struct Bytes : Quantity<Bytes> {
  constexpr Bytes() = default;
  constexpr explicit Bytes(std::int64_t count) : Quantity{count} {}

  // Saturates at more than a link could carry within the horizon.
  [[nodiscard]] constexpr Bytes times(std::int64_t count) const {
    constexpr std::int64_t most = std::int64_t{1} << 61;
    return real() * static_cast<double>(count) < most ? *this * count : Bytes{most};
  }
  // Part `index` of `parts` nearly equal parts that add up to the whole.
  [[nodiscard]] constexpr Bytes part(std::int64_t index, std::int64_t parts) const {
    return Bytes{value / parts + (index < value % parts ? 1 : 0)};
  }
};

// Bits per second.
struct BitRate : Quantity<BitRate> {
  constexpr BitRate() = default;
  constexpr explicit BitRate(std::int64_t bits_per_second) : Quantity{bits_per_second} {}

  [[nodiscard]] constexpr double gbps() const { return real() / 1e9; }
  [[nodiscard]] constexpr double bytes_per_second() const { return real() / 8; }
};

template <class T>
constexpr T divide_up(T amount, T unit) {
  return (amount + unit - 1) / unit;
}

}  // namespace closim::inline base
