// closim check, mig, catalog and schema, which simulate nothing.
#include "base/machine.hpp"
#include "tools/cli/console.hpp"
#include "tools/report/listings.hpp"
#include "workloads/mig/mig_parted.hpp"

namespace closim::cli {
namespace {

void run_check(const Arguments& arguments) {
  const Scenario scenario = load_scenario(Depth::fabric, arguments);
  const Bytes memory = estimate_memory(scenario, Depth::jobs);
  Warnings warnings;
  if (memory <= machine_memory() || arguments.force) {
    warnings = check_scenario(scenario);
  } else {
    warnings.add("machine-memory",
                 "A run would need more memory than this machine has, so the jobs were not placed.");
  }
  print_warnings(warnings, arguments);
  if (arguments.json)
    return print_json({{"valid", true},
                       {"scenario", json_of(scenario.document)},
                       {"warnings", warnings.texts()},
                       {"memory_bytes", memory.value}});
  print(fmt::format("{} is valid: {} and {}. A run needs about {} of memory.\n", scenario.name,
                    format_count(scenario.fabric.hosts, "host"), format_count(scenario.jobs.size(), "job"),
                    format_bytes(memory.real())));
}

// The scenario's own slices are left out, as they may be the ones that do not fit.
void show_layouts(ScenarioSource source, const Arguments& arguments) {
  source.document.remove({"mig", "jobs"});
  const MigFamily& family =
      require_mig_family(read_scenario(std::move(source)).fabric.host.gpu, {"--layouts"});
  print_either({{"layouts", full_layouts_json(family)}}, full_layouts_text(family), arguments);
}

void run_mig(const Arguments& arguments) {
  if (arguments.has("--layouts")) return show_layouts(open_source(arguments), arguments);
  const Scenario scenario = read_scenario(open_source(arguments));
  const bool compares = arguments.has("--against");
  const Scenario old = compares ? read_scenario(open_scenario(arguments["--against"])) : scenario;
  if (old.mig.family != scenario.mig.family || old.mig.gpus_per_host != scenario.mig.gpus_per_host)
    throw InputError({"--against"},
                     "the two scenarios' hosts have different GPUs; compare layouts of the same hosts");
  std::vector<std::filesystem::path> taken = scenario.inputs;
  taken.insert(taken.end(), old.inputs.begin(), old.inputs.end());
  if (const auto file = open_output(arguments, "--parted", taken, OutputKind::other_yaml))
    file->save(write_mig_parted(scenario.mig));
  const std::vector<MigGroup> groups = group_gpus(scenario.mig, old.mig);
  print_warnings(scenario.warnings, arguments);
  if (!arguments.json) return print(mig_text(scenario.mig, groups, compares));
  Json json = json_head(scenario.document, scenario.warnings);
  json["mig"] = mig_json(scenario.mig, groups, compares);
  print_json(json);
}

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
      if (fields.size() < fields_listed && field.key != "source")
        fields.push_back(field.is_scalar() ? field.key + ' ' + field.text : field.key);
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

void run_schema(const Arguments& arguments) {
  if (arguments.has("--markdown") && !arguments.json) return print(key_reference(scenario_schema()));
  print_json(json_schema(scenario_schema()));
}

}  // namespace

Command check_command() {
  return {"check",
          "Check a scenario without simulating it",
          {scenario_parameter()},
          {"closim check my.yaml", "closim check my.yaml --json    # shows every default"},
          run_check};
}

Command mig_command() {
  return {"mig",
          "Check and draw how GPUs are sliced",
          {scenario_parameter(),
           {"--against", "OLD", "List the slices added and removed since another scenario"},
           {"--parted", "FILE", "Write the layouts for mig-parted"},
           {"--layouts", "", "Draw every full layout of the scenario's GPU"}},
          {"closim mig mig-tenants", "closim mig new.yaml --against old.yaml", "closim mig tiny --layouts"},
          run_mig};
}

Command catalog_command() {
  return {"catalog",
          "List the built-in hardware, models and examples, or show one",
          {{"NAME", "", "An entry, an example, or a kind such as switches"}},
          {"closim catalog", "closim catalog dgx-h100", "closim catalog tiny > my.yaml"},
          run_catalog};
}

Command schema_command() {
  return {"schema",
          "Print the JSON Schema of a scenario",
          {{"--markdown", "", "Print the keys as a reference page"}},
          {"closim schema > closim.schema.json"},
          run_schema};
}

}  // namespace closim::cli
