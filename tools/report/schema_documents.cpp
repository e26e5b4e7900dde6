// The scenario keys' declarations, written out for editors and for people.
#include "tools/report/listings.hpp"

namespace closim::inline report {
namespace {

Json names_for(const Schema& schema, const Key& key) {
  Json names = key.choices;
  if (key.name != "base") return names;
  for (const Value& entry : catalog().find(schema.catalog)->children) names.push_back(entry.key);
  return names;
}

Json mapping_schema(const Schema& schema);

struct TypeRow {
  std::string_view words;  // for the reference page: with its range, its schema and its choices
  Names json_types = {"string"};
};

// Counts and numbers may be strings, such as "100k".
const TypeRow& row_of(Type type) {
  using enum Type;
  static const Names quantity = {"string", "integer"};
  static const std::map<Type, TypeRow> rows = {
      {count, {"count{0}", {"integer", "string"}}},
      {count_or_auto, {"count{0}, or `auto`", {"integer", "string"}}},
      {number, {"number{0}", {"number", "string"}}},
      {share, {"0 to 1, or a percentage", {"number", "string"}}},
      {share_or_auto, {"0 to 1, a percentage, or `auto`", {"number", "string"}}},
      {ratios, {"ratio, or a list of them", {"number", "string", "array"}}},
      {flag, {"`true` or `false`", {"boolean"}}},
      {text, {"text"}},
      {path, {"path"}},
      {choice, {"`{2}`"}},
      {size, {"size", quantity}},
      {rate, {"rate"}},
      {time, {"time{0}", quantity}},
      {duration, {"time, or `never`", quantity}},
      {duration_or_auto, {"time, or `auto`", quantity}},
      {size_or_auto, {"size, or `auto`", quantity}},
      {spares, {"count, percentage or `unlimited`", quantity}},
      {indices, {"`all`, numbers or ranges", {"integer", "string", "array"}}},
      {hosts, {"names, a list of them, or {1}", {"string", "array"}}},
      {counts, {"mapping of names to counts", {"object"}}},
      {values, {"list, range or one value", {"array", "string", "number"}}},
      {dollars, {"dollars, as `250M`", {"string", "number"}}},
      {power, {"power, as `2MW`"}},
      {lists, {"mapping of names to lists or mappings", {"object"}}},
      {section, {"{1}"}},
      {sections, {"list of {1}", {"array"}}},
      {section_or_sections, {"{1}, or a list of those", {"array"}}}};
  return rows.at(type);
}

Json value_schema(const Schema& schema, const Key& key) {
  using enum Type;
  if (key.type == section) return mapping_schema(*key.schema);
  if (const Json names = names_for(schema, key); !names.empty()) return {{"enum", names}};
  const Names& types = row_of(key.type).json_types;
  Json json = {{"type", types.size() == 1 ? Json(types[0]) : Json(types)}};
  if (key.type == count || key.type == count_or_auto || key.type == number || key.type == share ||
      key.type == share_or_auto)
    json.update(Json{{"minimum", key.least}, {"maximum", key.most}});
  if (key.type == ratios) json["items"]["type"] = Json::array({"number", "string"});
  if (key.type == counts) json["additionalProperties"]["type"] = "integer";
  if (key.type == sections || key.type == section_or_sections) json["items"] = mapping_schema(*key.schema);
  if (key.type == hosts) return {{"anyOf", Json::array({json, mapping_schema(*key.schema)})}};
  return key.type == section_or_sections ? Json{{"anyOf", Json::array({mapping_schema(*key.schema), json})}}
                                         : json;
}

Json mapping_schema(const Schema& schema) {
  Json properties = Json::object();
  for (const Key& key : schema.keys) {
    Json& property = properties[std::string(key.name)] = value_schema(schema, key);
    property["description"] =
        key.fallback.empty() ? std::string(key.help) : fmt::format("{} Default: {}.", key.help, key.fallback);
  }
  Json mapping = {{"type", "object"}, {"properties", properties}, {"additionalProperties", false}};
  if (schema.shorthand.empty()) return mapping;
  return {{"anyOf", Json::array({properties[std::string(schema.shorthand)], mapping})}};
}

std::string link_to(const Schema& schema) {
  std::string anchor(schema.name);
  std::ranges::replace(anchor, ' ', '-');
  return fmt::format("[{}](#{})", schema.name, anchor);
}

std::string describe_type(const Key& key) {
  const std::string range =
      key.most < 1e9 ? fmt::format(", {} to {}{}", key.least, key.most, key.type == Type::time ? " s" : "")
                     : "";
  return fmt::format(fmt::runtime(row_of(key.type).words), range,
                     key.schema != nullptr ? link_to(*key.schema) : "", fmt::join(key.choices, "`, `"));
}

void collect(const Schema& schema, std::vector<const Schema*>& found) {
  if (std::ranges::find(found, &schema) != found.end()) return;
  found.push_back(&schema);
  for (const Key& key : schema.keys) {
    if (key.schema != nullptr) collect(*key.schema, found);
  }
}

}  // namespace

Json json_schema(const Schema& schema) {
  Json json = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "closim scenario"}};
  json.update(mapping_schema(schema));
  return json;
}

std::string key_reference(const Schema& schema) {
  std::string text =
      "# Scenario keys\n\n"
      "This page lists every key of a *scenario*, the YAML file that describes a fabric and its jobs. For "
      "example:\n\n"
      "```yaml\n"
      "fabric:\n"
      "  gpus: 1024\n"
      "  switch: {base: sn5600, latency: 600ns}\n"
      "```\n\n"
      "`fabric` is a key of the first table, [scenario](#scenario). Its value links to the [fabric](#fabric) "
      "table, which has\n"
      "`gpus` and `switch`. In turn, `base` and `latency` are in the [switch](#switch) table.\n\n"
      "- **Value** is what the key takes. A link means a *mapping*: a nested set of the keys in that table.\n"
      "- **Default** applies if you leave the key out. If it is blank, **Meaning** gives any default that "
      "there is.\n"
      "- Where a table says that a bare name stands for a key, `switch: sn5600` is short for `switch: {base: "
      "sn5600}`, and so on.\n\n"
      "[Formats](formats.md#units) explains how to write sizes, rates and times, and "
      "[Getting started](../start.md#terms) defines the\n"
      "terms. `closim schema --markdown` writes this page.\n";
  std::vector<const Schema*> sections;
  collect(schema, sections);
  for (const Schema* const section : sections) {
    text += fmt::format("\n## {}\n\n", section->name);
    if (!section->shorthand.empty())
      text += fmt::format("A bare name stands for `{}`.\n\n", section->shorthand);
    text += "| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
    for (const Key& key : section->keys) {
      text += fmt::format("| `{}` | {} | {} | {} |\n", key.name, describe_type(key),
                          key.fallback.empty() ? "" : fmt::format("`{}`", key.fallback), key.help);
    }
  }
  return text;
}

}  // namespace closim::inline report
