#include "tools/report/schema_documents.hpp"

namespace closim::inline report {
namespace {

Json names_for(const Schema& schema, const Key& key) {
  Json names = key.choices;
  if (key.name != "base") return names;
  for (const Value& entry : catalog().find(schema.catalog)->children) names.push_back(entry.key);
  return names;
}

Json mapping_schema(const Schema& schema);

Json value_schema(const Schema& schema, const Key& key) {
  // Counts and numbers may be strings, such as "100k".
  const auto ranged = [&](std::string_view type) {
    return Json{{"type", Json::array({type, "string"})}, {"minimum", key.least}, {"maximum", key.most}};
  };
  switch (key.type) {
    case Type::count:
    case Type::count_or_auto: return ranged("integer");
    case Type::share:
    case Type::number: return ranged("number");
    case Type::ratios:
      return {{"type", {"number", "string", "array"}},
              {"items", {{"type", Json::array({"number", "string"})}}}};
    case Type::indices: return {{"type", {"integer", "string", "array"}}};
    case Type::hosts:
      return {{"anyOf",
               Json::array({{{"type", Json::array({"string", "array"})}}, mapping_schema(*key.schema)})}};
    case Type::counts: return {{"type", "object"}, {"additionalProperties", {{"type", "integer"}}}};
    case Type::lists: return {{"type", "object"}};
    case Type::values: return {{"type", {"array", "string", "number"}}};
    case Type::dollars: return {{"type", Json::array({"string", "number"})}};
    case Type::flag: return {{"type", "boolean"}};
    case Type::size:
    case Type::duration:
    case Type::duration_or_auto:
    case Type::size_or_auto:
    case Type::spares:
    case Type::time: return {{"type", Json::array({"string", "integer"})}};
    case Type::section: return mapping_schema(*key.schema);
    case Type::sections: return {{"type", "array"}, {"items", mapping_schema(*key.schema)}};
    case Type::section_or_sections:
      return {{"anyOf", Json::array({mapping_schema(*key.schema),
                                     {{"type", "array"}, {"items", mapping_schema(*key.schema)}}})}};
    default: break;
  }
  const Json names = names_for(schema, key);
  return names.empty() ? Json{{"type", "string"}} : Json{{"enum", names}};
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
  const std::string range = key.most < 1e9 ? fmt::format(", {} to {}", key.least, key.most) : "";
  switch (key.type) {
    case Type::count: return "count" + range;
    case Type::count_or_auto: return "count" + range + ", or `auto`";
    case Type::number: return "number" + range;
    case Type::share: return "0 to 1, or a percentage";
    case Type::ratios: return "ratio, or a list of them";
    case Type::flag: return "`true` or `false`";
    case Type::indices: return "`all`, numbers or ranges";
    case Type::hosts: return "names, a list of them, or " + link_to(*key.schema);
    case Type::counts: return "mapping of names to counts";
    case Type::lists: return "mapping of names to lists";
    case Type::values: return "list, range or one value";
    case Type::dollars: return "dollars, as `250M`";
    case Type::power: return "power, as `2MW`";
    case Type::text: return "text";
    case Type::path: return "path";
    case Type::choice: return fmt::format("`{}`", fmt::join(key.choices, "`, `"));
    case Type::size: return "size";
    case Type::rate: return "rate";
    case Type::time: return range.empty() ? "time" : "time" + range + " s";
    case Type::duration: return "time, or `never`";
    case Type::duration_or_auto: return "time, or `auto`";
    case Type::size_or_auto: return "size, or `auto`";
    case Type::spares: return "count, percentage or `unlimited`";
    case Type::section: return link_to(*key.schema);
    case Type::sections: return "list of " + link_to(*key.schema);
    case Type::section_or_sections: return link_to(*key.schema) + ", or a list of those";
  }
  return {};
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
      "[Scenarios](scenarios.md#units) explains how to write sizes, rates and times, and the "
      "[Glossary](glossary.md) defines the\n"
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
