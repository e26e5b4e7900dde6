// An array that an enum subscripts.
#pragma once

#include <array>
#include <cstddef>

namespace closim::inline base {

// A number for each value of an enum.
template <class Enum, std::size_t Count, class Number = double>
struct PerEnum : std::array<Number, Count> {
  Number& operator[](Enum key) { return this->at(static_cast<std::size_t>(key)); }
  Number operator[](Enum key) const { return this->at(static_cast<std::size_t>(key)); }

  void add(const PerEnum& other, double weight) {
    for (std::size_t i = 0; i < Count; ++i) this->at(i) += other.at(i) * weight;
  }
};

}  // namespace closim::inline base
