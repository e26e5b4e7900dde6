// JSON text, and structs that declare their fields (fields.hpp) as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "base/document.hpp"
#include "base/fields.hpp"
#include "base/ids.hpp"
#include "base/units.hpp"

namespace closim::inline base {

using Json = nlohmann::ordered_json;

// Bad UTF-8 is replaced, and characters that a terminal would obey are escaped.
std::string json_text(const Json& json, int indent);
// Nothing if the text is no JSON. What is nested too deeply is left out.
std::optional<Json> parse_json(std::string_view text);
// A whole number has no decimal point.
Json number_json(double number);
Json json_of(const Value& document);

// `path` is dotted, as in jobs.0.name. A field that is absent is null.
const Json& field_at(const Json& json, std::string path);

// A field that is missing or of another type. The text is its dotted path.
struct BadField : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Takes the first of the expressions that CLOSIM_FIELDS lists off the text, and gives its last word.
std::string take_field_name(std::string_view& expressions);

template <class T>
concept HasFields = requires(T& object) {
  object.visit_fields([](auto&&...) {});
};
template <class T>
concept IsOptional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept IsList = std::derived_from<T, std::vector<typename T::value_type>>;

template <class T>
constexpr std::string_view unit_suffix = std::same_as<T, Time>    ? "_s"
                                         : std::same_as<T, Bytes> ? "_bytes"
                                                                  : "";
template <class T>
inline constexpr std::string_view unit_suffix<std::optional<T>> = unit_suffix<T>;

// Calls visit(name, value, rule) for each field.
template <class Object, class Visit>
void for_each_field(Object& object, const Visit& visit) {
  object.visit_fields([&](std::string_view expressions, auto&&... fields) {
    const auto visit_field = [&]<class T>(T&& field) {
      const std::string word = take_field_name(expressions);
      if constexpr (requires { field.rule; }) {
        const std::string_view suffix = unit_suffix<std::remove_cvref_t<decltype(field.value)>>;
        visit(field.name.empty() ? word + std::string(suffix) : std::string(field.name),
              static_cast<decltype(field.value)&&>(field.value), field.rule);
      } else {
        visit(word + std::string(unit_suffix<std::remove_cvref_t<T>>), std::forward<T>(field),
              FieldRule::plain);
      }
    };
    (visit_field(std::forward<decltype(fields)>(fields)), ...);
  });
}

template <class T>
void put_field(Json& json, const std::string& name, const T& value, FieldRule rule);

template <class T>
Json fields_json(const T& value) {
  Json json;
  if constexpr (HasFields<const T>) {
    json = Json::object();
    for_each_field(value, [&](const std::string& name, const auto& field, FieldRule rule) {
      put_field(json, name, field, rule);
    });
  } else if constexpr (IsList<T>) {
    json = Json::array();
    for (const auto& item : value) json.push_back(fields_json(item));
  } else if constexpr (requires { value.names; }) {
    for (std::size_t i = 0; i < value.names.size(); ++i)
      json[std::string(value.names[i]) + "_s"] = value.seconds[i];
  } else if constexpr (std::same_as<T, Time>) {
    json = value.seconds();
  } else if constexpr (requires { value.use_count(); }) {
    if (value) json = *value;
  } else if constexpr (std::same_as<T, BitRate>) {
    json = value.gbps();
  } else if constexpr (requires { value.value + 1; }) {
    json = value.value;
  } else {
    json = value;
  }
  return json;
}

// A number of bytes is rounded.
template <class T>
void put_field(Json& json, const std::string& name, const T& value, FieldRule rule) {
  if constexpr (IsOptional<T>) {
    if (value) put_field(json, name, *value, rule);
    if (!value && rule == FieldRule::or_null) json[name] = nullptr;
  } else {
    Json field = fields_json(value);
    if (field.is_number_float() && name.ends_with("bytes"))
      field = number_json(std::round(field.get<double>()));
    if (rule == FieldRule::whole) field = number_json(field);
    const bool is_empty = field.empty() || field == false || field == 0 || field == Json("");
    if (rule == FieldRule::merged && !is_empty) json.update(field);
    if (rule != FieldRule::merged && !(rule == FieldRule::unless_empty && is_empty))
      json[name] = std::move(field);
  }
}

// Throws a BadField, for a value of the wrong type too.
template <class T>
void read_fields(const Json& json, T&& value);

template <class T>
void get_field(const Json& json, const std::string& name, T&& value, FieldRule rule) {
  if constexpr (IsOptional<std::remove_reference_t<T>>) {
    // It is there if its first field is.
    const auto first = [] {
      return fields_json(typename std::remove_reference_t<T>::value_type()).begin().key();
    };
    if (rule == FieldRule::merged && !json.contains(first())) return;
  }
  if (rule == FieldRule::merged) return read_fields(json, value);
  const auto found = json.find(name);
  const bool is_absent = found == json.end() || found->is_null();
  if (is_absent && rule == FieldRule::needed) throw BadField(name);
  try {
    if (!is_absent) read_fields(*found, value);
  } catch (const BadField& inner) {
    throw BadField(*inner.what() == '\0' ? name : name + '.' + inner.what());
  }
}

template <class T>
void read_fields(const Json& json, T&& value) {
  using Plain = std::remove_reference_t<T>;
  [[maybe_unused]] const auto expect = [](bool holds) {
    if (!holds) throw BadField("");
  };
  [[maybe_unused]] const auto number = [&] {
    expect(json.is_number() && std::abs(json.get<double>()) <= 1e24);
    return json.get<double>();
  };
  if constexpr (HasFields<Plain>) {
    expect(json.is_object());
    for_each_field(value, [&]<class Member>(const std::string& name, Member&& member, FieldRule rule) {
      constexpr bool is_member =
          std::is_lvalue_reference_v<Member> && !std::is_const_v<std::remove_reference_t<Member>>;
      if constexpr (is_member || requires { member.names; }) get_field(json, name, member, rule);
    });
  } else if constexpr (IsOptional<Plain>) {
    read_fields(json, value.emplace());
  } else if constexpr (IsList<Plain>) {
    expect(json.is_array());
    for (const Json& item : json) read_fields(item, value.emplace_back());
  } else if constexpr (requires { value.names; }) {
    for (std::size_t i = 0; i < value.names.size(); ++i)
      get_field(json, std::string(value.names[i]) + "_s", value.seconds[i], FieldRule::needed);
  } else if constexpr (std::same_as<Plain, Time>) {
    value = Time::from_seconds(std::abs(number())) * (number() < 0 ? -1 : 1);
  } else if constexpr (std::same_as<Plain, bool> || std::same_as<Plain, std::string>) {
    expect(json.type() == Json(value).type());
    value = json;
  } else if constexpr (std::is_integral_v<Plain>) {
    value = static_cast<Plain>(
        std::clamp(number(), 0.0, std::min(static_cast<double>(std::numeric_limits<Plain>::max()), 9e15)));
  } else if constexpr (std::same_as<Plain, double>) {
    value = number();
  }
}

}  // namespace closim::inline base
