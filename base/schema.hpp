// The one declaration of each scenario key. Validation, defaults, the JSON Schema and the reference page all
// come from it.
#pragma once

#include <typeinfo>

#include "base/text.hpp"
#include "base/units.hpp"

namespace closim::inline base {

class Section;
struct Schema;
struct Value;

enum class Type : std::uint8_t {
  count,
  count_or_auto,
  number,
  share,   // from 0 to 1, or a percentage
  ratios,  // one ratio or a list of them
  flag,
  text,
  path,
  choice,
  size,
  rate,
  time,
  duration,  // a time of up to years, or never
  duration_or_auto,
  size_or_auto,
  share_or_auto,
  spares,   // a count, a percentage or unlimited
  indices,  // all, a number, a list, or ranges
  hosts,    // names or patterns, a list of those, or a mapping that names a file
  counts,   // a mapping from names to counts
  values,   // a list, a range, or one value
  dollars,
  power,
  lists,  // a mapping from names to lists
  section,
  sections,             // a list of sections
  section_or_sections,  // either of those
};

// In place of a default, for a key that is bound to a member and must be given.
constexpr std::string_view required = "required";

// The type of key that fills a member, unless its declaration says otherwise.
template <class Member>
constexpr Type type_of = Type::section;
template <class Member>
inline constexpr Type type_of<std::optional<Member>> = type_of<Member>;
// clang-format off
template <> inline constexpr Type type_of<std::uint32_t> = Type::count;
template <> inline constexpr Type type_of<double> = Type::number;
template <> inline constexpr Type type_of<bool> = Type::flag;
template <> inline constexpr Type type_of<std::string> = Type::text;
template <> inline constexpr Type type_of<Bytes> = Type::size;
template <> inline constexpr Type type_of<BitRate> = Type::rate;
template <> inline constexpr Type type_of<Time> = Type::time;
template <> inline constexpr Type type_of<Duration> = Type::duration;
// clang-format on

struct Key;
template <class Member>
void read_member(Section& section, const Key& key, Member& member);

// A key is *bound* to the member of a spec that it fills, and Section::read() then reads it. One that applies
// only in some cases, or needs more than its own value, has a type in place of a member, and is read by its
// name.
struct Key {
  Key(std::string_view name, Type type, std::string_view fallback, std::string_view help, double least = 0,
      double most = 1e9);

  template <class Spec, class Member>
  Key(std::string_view name, Member Spec::*member, std::string_view fallback, std::string_view help,
      double least = 0, double most = 1e9)
      : Key(name, member, type_of<Member>, fallback, help, least, most) {}

  template <class Spec, class Member>
  Key(std::string_view name, Member Spec::*member, Type type, std::string_view fallback,
      std::string_view help, double least = 0, double most = 1e9)
      : Key(name, type, fallback, help, least, most) {
    owner = &typeid(Spec);
    read = [member](Section& section, const Key& key, void* spec) {
      read_member(section, key, static_cast<Spec*>(spec)->*member);
    };
  }

  std::string_view name;
  Type type;
  std::string_view fallback;  // the default as YAML; empty if required, optional or set by other keys
  std::string_view help;
  double least;  // the range of a count, a number, or a time in seconds
  double most;
  bool is_required;
  std::function<const Value&()> parsed_fallback;
  Names choices = {};  // in the order of the enum that they are read into
  const Schema* schema = nullptr;
  const std::type_info* owner = nullptr;  // the spec, if it is bound
  std::function<void(Section&, const Key&, void* spec)> read = {};
};

struct Schema {
  std::string_view name;
  std::string_view shorthand = {};    // the key that a bare name stands for, as `base` in `host: dgx-h100`
  std::string_view file_suffix = {};  // a bare name that ends so stands for the key `file`
  std::string_view catalog = {};      // the catalog file that `base` is looked up in
  Names defining = {};                // the keys that describe a whole part, with no need of a `base`
  std::vector<Key> keys;
};

Key choice_key(std::string_view name, std::string_view fallback, std::string_view help, Names choices);
Key section_key(std::string_view name, std::string_view fallback, std::string_view help, const Schema& schema,
                Type type = Type::section);

// The member is an enum, the name itself, or a flag that the second choice sets.
template <class Spec, class Member>
Key choice_key(std::string_view name, Member Spec::*member, std::string_view fallback, std::string_view help,
               const Names& choices) {
  Key key(name, member, Type::choice, fallback, help);
  key.choices = choices;
  return key;
}

// The member is a spec whose bound keys are all that it needs, or one that has a `read_spec(Section,
// Member&)`.
template <class Spec, class Member>
Key section_key(std::string_view name, Member Spec::*member, std::string_view fallback, std::string_view help,
                const Schema& schema) {
  Key key(name, member, fallback, help);
  key.schema = &schema;
  return key;
}

// The `name` of every row of a table.
template <class Rows>
Names names_of(const Rows& rows) {
  Names names;
  for (const auto& row : rows) names.push_back(row.name);
  return names;
}

}  // namespace closim::inline base
