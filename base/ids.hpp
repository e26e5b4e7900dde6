// Typed 32-bit indices, and vectors that only their own kind of index can subscript.
#pragma once

#include <compare>
#include <limits>

#include "base/standard.hpp"

namespace closim::inline base {

template <class Container>
constexpr std::uint32_t size32(const Container& container) {
  return static_cast<std::uint32_t>(container.size());
}

// Calls visit(first, last) with the indices of each run of items whose number() is consecutive, like 4, 5, 6.
template <class Items, class Number, class Visit>
void for_each_run(const Items& items, const Number& number, const Visit& visit) {
  for (std::size_t first = 0, last = 0; first < items.size(); first = ++last) {
    while (last + 1 < items.size() && number(items[last + 1]) == number(items[last]) + 1) ++last;
    visit(first, last);
  }
}

template <class Tag>
struct Id {
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t value = none;

  constexpr Id() = default;
  constexpr explicit Id(std::uint32_t index) : value(index) {}

  [[nodiscard]] constexpr bool valid() const { return value != none; }
  constexpr auto operator<=>(const Id&) const = default;
  constexpr Id operator+(std::uint32_t step) const { return Id{value + step}; }
  constexpr Id operator*() const { return *this; }
  constexpr Id& operator++() {
    ++value;
    return *this;
  }
};

// The ids from `first` up to `last`, for range-based loops. An id serves as its own iterator.
template <class IdType>
struct IdRange {
  IdType first;
  IdType last;

  [[nodiscard]] constexpr IdType begin() const { return first; }
  [[nodiscard]] constexpr IdType end() const { return last; }
  [[nodiscard]] constexpr std::uint32_t size() const { return last.value - first.value; }
  [[nodiscard]] std::vector<IdType> list() const {
    std::vector<IdType> all;
    all.reserve(size());
    for (const IdType id : *this) all.push_back(id);
    return all;
  }
};

template <class IdType, class T>
class IdVector : public std::vector<T> {
 public:
  using std::vector<T>::vector;

  T& operator[](IdType id) { return this->data()[id.value]; }
  const T& operator[](IdType id) const { return this->data()[id.value]; }

  IdType add(T item) {
    this->push_back(std::move(item));
    return IdType{size32(*this) - 1};
  }
  [[nodiscard]] IdRange<IdType> ids() const { return {IdType{0}, IdType{size32(*this)}}; }
};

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
