// closim catalog

#include "base/yaml_writer.hpp"
#include "tools/cli/console.hpp"

namespace closim::cli {
namespace {

constexpr std::size_t fields_listed = 4;

Json entry_json(const Value& entry) {
  if (entry.is_scalar()) return parse_json(entry.text).value_or(Json(entry.text));
  Json json = entry.kind == Value::Kind::list ? Json::array() : Json::object();
  for (const Value& field : entry.children)
    (json.is_array() ? json.emplace_back() : json[field.key]) = entry_json(field);
  return json;
}

Json kind_json(const Value& kind) {
  Json json = Json::object();
  for (const Value& entry : kind.children) json[entry.key] = entry_json(entry);
  return json;
}

std::string kind_text(const Value& kind) {
  Table table("ll");
  for (const Value& entry : kind.children) {
    std::vector<std::string> fields;
    for (const Value& field : entry.children) {
      if (fields.size() < fields_listed) fields.push_back(field.key + ' ' + field.text);
    }
    table.add({entry.key, fmt::format("{}", fmt::join(fields, ", "))});
  }
  return kind.key + '\n' + table.text();
}

void list_all(bool as_json) {
  Json json;
  std::string text;
  for (const Value& kind : catalog().children) {
    json[kind.key] = kind_json(kind);
    text += kind_text(kind) + '\n';
  }
  Table table("ll");
  for (const EmbeddedFile& example : examples()) {
    json["examples"][std::string(example.name)] = summary_of(example);
    table.add({std::string(example.name), summary_of(example)});
  }
  as_json ? print_json(json) : print(text + "examples\n" + table.text());
}

void show_entry(const Value& entry, bool as_json) {
  if (as_json) return print_json(entry_json(entry));
  for (const Value& field : entry.children)
    print(fmt::format("{}: {}\n", field.key, field.is_scalar() ? field.text : inline_yaml(field)));
}

void show_example(const EmbeddedFile& example, bool as_json) {
  if (!as_json) return print(example.text);
  print_json(json_of(read_scenario(open_example(example)).document));
}

void run_catalog(const Arguments& arguments) {
  if (!arguments.has("NAME")) return list_all(arguments.json);
  const std::string& name = arguments["NAME"];
  Names known;
  const auto is_named = [&](std::string_view candidate) {
    known.push_back(candidate);
    return find_name(name, {candidate}).has_value();
  };
  for (const Value& kind : catalog().children) {
    if (is_named(kind.key)) return arguments.json ? print_json(kind_json(kind)) : print(kind_text(kind));
    for (const Value& entry : kind.children) {
      if (is_named(entry.key)) return show_entry(entry, arguments.json);
    }
  }
  for (const EmbeddedFile& example : examples()) {
    if (is_named(example.name)) return show_example(example, arguments.json);
  }
  throw InputError({"closim catalog"},
                   fmt::format("nothing is named {}; {}", quote(name), suggest(name, known)));
}

}  // namespace

Command catalog_command() {
  return {"catalog",
          "List the built-in hardware, models and examples, or show one",
          {{"NAME", "", "An entry, an example, or a kind such as switches"}},
          {"closim catalog", "closim catalog dgx-h100", "closim catalog tiny > my.yaml"},
          run_catalog};
}

}  // namespace closim::cli
