// Declares a struct's fields once, for writing it as JSON and for reading it back (json.hpp).
//
//     struct Tier { std::string name; Time delay; double load() const; CLOSIM_FIELDS(name, delay, load()) };
//
// gives {"name": ..., "delay_s": ..., "load": ...}. A field is named after the last word of its expression. A
// time adds _s to that, and a size _bytes. An empty optional is left out. Reading fills the members that the
// JSON has, and passes over what is worked out from them, so those expressions must be safe on an empty
// struct.
#pragma once

#include "base/standard.hpp"

namespace closim::inline base {

enum class FieldRule : std::uint8_t { plain, needed, unless_empty, merged, whole, or_null };

// `Value` is a reference, unless the field is worked out.
template <class Value>
struct Field {
  Value value;
  FieldRule rule;
  std::string_view name = {};
};

// Under just this name.
template <class Value>
Field<Value> named(std::string_view name, Value&& value, FieldRule rule = FieldRule::plain) {
  return {std::forward<Value>(value), rule, name};
}

// JSON that lacks it is refused.
inline constexpr auto needed = []<class Value>(Value&& value) {
  return named({}, std::forward<Value>(value), FieldRule::needed);
};
// Left out if it is false, 0 or has no items.
inline constexpr auto unless_empty = []<class Value>(Value&& value) {
  return named({}, std::forward<Value>(value), FieldRule::unless_empty);
};
// Its own fields stand among the others.
inline constexpr auto merged = []<class Value>(Value&& value) {
  return named({}, std::forward<Value>(value), FieldRule::merged);
};
// Written with no decimal point if it is a whole number.
inline constexpr auto whole = []<class Value>(Value&& value) {
  return named({}, std::forward<Value>(value), FieldRule::whole);
};

// An empty optional is written as null.
inline constexpr auto or_null = []<class Value>(Value&& value) {
  return named({}, std::forward<Value>(value), FieldRule::or_null);
};

// Left out unless the condition holds.
template <class Value>
std::optional<Value> when(bool condition, const Value& value) {
  return condition ? std::optional(value) : std::nullopt;
}

// An object with a field NAME_s for each of these names.
template <class Number>
struct SecondsByName {
  std::span<const std::string_view> names;
  Number* seconds;
};

template <class Number>
SecondsByName<Number> seconds_by_name(std::span<const std::string_view> names, Number* seconds) {
  return {names, seconds};
}

}  // namespace closim::inline base

#define CLOSIM_FIELDS(...)                      \
  template <class Visit>                        \
  void visit_fields(const Visit& visit) {       \
    visit(#__VA_ARGS__, __VA_ARGS__);           \
  }                                             \
  template <class Visit>                        \
  void visit_fields(const Visit& visit) const { \
    visit(#__VA_ARGS__, __VA_ARGS__);           \
  }
