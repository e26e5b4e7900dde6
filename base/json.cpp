#include "base/json.hpp"

#include "base/json_file.hpp"

namespace closim::inline base {

std::string json_text(const Json& json, int indent) {
  std::string text;
  for (const char c : json.dump(indent, ' ', false, Json::error_handler_t::replace)) {
    if (const auto code = static_cast<unsigned char>(c);
        code >= 0x80 && code < 0xA0 && text.ends_with('\xC2')) {
      text.replace(text.size() - 1, 1, fmt::format("\\u{:04x}", code));
    } else {
      text += c;
    }
  }
  return text;
}

std::optional<Json> parse_json(std::string_view text) {
  Json json = Json::parse(
      text, [](int depth, Json::parse_event_t, const Json&) { return depth < deepest_json; }, false);
  return json.is_discarded() ? std::nullopt : std::optional(std::move(json));
}

Json number_json(double number) {
  return std::abs(number) < 9e18 && std::abs(number - std::round(number)) < 1e-9 ? Json(std::llround(number))
                                                                                 : Json(number);
}

Json json_of(const Value& document) {
  switch (document.kind) {
    case Value::Kind::empty: return nullptr;
    case Value::Kind::text: return document.text;
    case Value::Kind::number:
    case Value::Kind::flag: return parse_json(document.text).value_or(Json());
    case Value::Kind::list:
    case Value::Kind::mapping: break;
  }
  Json json = document.kind == Value::Kind::list ? Json::array() : Json::object();
  for (const Value& child : document.children) {
    if (json.is_array()) json.push_back(json_of(child));
    if (json.is_object()) json[child.key] = json_of(child);
  }
  return json;
}

const Json& field_at(const Json& json, std::string path) try {
  std::ranges::replace(path, '.', '/');
  return json.at(Json::json_pointer('/' + path));
} catch (const Json::exception&) {
  static const Json absent;
  return absent;
}

std::string take_field_name(std::string_view& expressions) {
  std::size_t end = 0;
  for (int depth = 0; end < expressions.size() && (depth > 0 || expressions[end] != ','); ++end) {
    if (expressions[end] == '(') ++depth;
    if (expressions[end] == ')') --depth;
  }
  std::string_view word = expressions.substr(0, expressions.find_last_not_of("()", end - 1) + 1);
  word.remove_prefix(word.find_last_of(" .(>") + 1);
  expressions.remove_prefix(std::min(end + 1, expressions.size()));
  return std::string(word);
}

}  // namespace closim::inline base
