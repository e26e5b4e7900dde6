#include "sim/scenario.hpp"

#include <fmt/format.h>

#include "base/catalog.hpp"
#include "base/input_file.hpp"
#include "sim/study/sweep_plan.hpp"

namespace closim {
namespace {

constexpr std::uint32_t format_version = 1;

// Checked before the keys, since a later version may have keys that this one does not know.
void check_version(const Value& document) {
  const Value* const version = document.find("version");
  if (version == nullptr || version->text.empty() || version->text == std::to_string(format_version)) return;
  throw InputError(
      version->where,
      fmt::format("this closim reads scenario version {0}, not {1}; write 'version: {0}', or upgrade closim",
                  format_version, quote(version->text)));
}

void name_by_default(Value& document, const std::string& name) {
  if (document.find("name") != nullptr) return;
  Value value;
  value.kind = Value::Kind::text;
  value.text = name;
  value.where = document.where;
  document.put("name", value);
}

// The packet engine advances in windows as long as a cable's delay.
void check_lookahead(Section& top, const Scenario& scenario) {
  if (scenario.network.transport == TransportKind::ideal) {
    top.section("network").fail("transport",
                                "transport ideal has no packets and no delays, which the packet engine "
                                "needs; use roce, infiniband or tcp");
  }
  if (scenario.fabric.link_latency.value_or(Time::never()) < Time::nanoseconds(1)) {
    top.section("fabric").fail("link_latency",
                               "the packet engine needs cables that take time; give at least 1ns");
  }
}

}  // namespace

ScenarioSource open_example(const EmbeddedFile& example) {
  const std::string name(example.name);
  return {parse_yaml(std::string(example.text), name), {}, name};
}

ScenarioSource open_scenario(const std::string& name) {
  const Location argument{name};
  if (name == "-") return {parse_yaml(read_text_file(name, argument), "<stdin>"), {}, "stdin"};
  std::error_code ignored;
  const std::filesystem::path file = name;
  const bool bare = (!file.has_parent_path() || file.parent_path() == "peers") && !file.has_extension();
  if (bare && (!exists(file, ignored) || is_directory(file, ignored))) {
    const std::vector<EmbeddedFile> built_in = examples();
    const auto index = find_name(name, names_of(built_in));
    if (!index) {
      throw InputError(argument, "no such file or built-in example; " + suggest(name, names_of(built_in)));
    }
    return open_example(built_in[*index]);
  }
  return {parse_yaml(read_text_file(file, argument), name), file, file.stem().string()};
}

const Schema& scenario_schema() {
  static const Schema schema{
      .name = "scenario",
      .keys = {
          {"version", Type::count, "1", "The version of the scenario format.", 1, format_version},
          {"name", Type::text, "", "A label for reports. The default is the file's name."},
          {"seed", Type::count, "1", "Seeds ECMP's hashes, random placement and random traffic.", 0, 9e15},
          choice_key("engine", "flow",
                     "Flows that share links fairly, or packets with queues, or both side by side.",
                     {"flow", "packet", "both"}),
          {"catalog", Type::path, "",
           "A file of your own hardware, models and prices, laid over the built-in catalog."},
          section_key("fabric", "", "The hosts, the switches and how they are wired.", fabric_schema()),
          section_key("network", "{}", "The transport and the routing.", network_schema()),
          section_key("mig", "[]", "How GPUs are sliced.", mig_schema(), Type::sections),
          section_key("jobs", "[]", "Jobs, which run side by side on separate GPUs.", job_schema(),
                      Type::sections),
          section_key("faults", "[]", "Cables and switches that are down or slowed.", fault_schema(),
                      Type::sections),
          section_key("sweep", "", "What `closim sweep` varies. The other commands leave it aside.",
                      sweep_schema()),
      }};
  return schema;
}

Scenario read_scenario(ScenarioSource source) {
  Scenario scenario;
  scenario.document = std::move(source.document);
  check_version(scenario.document);
  Section top(scenario.document, scenario_schema(), source.file.parent_path());
  top.count("version");
  name_by_default(scenario.document, source.name);
  scenario.name = top.text("name");
  scenario.seed = top.big_count("seed");
  if (top.has("sweep")) read_sweep(top.section("sweep"), scenario.seed);
  scenario.engine = top.choice<EngineKind>("engine");
  const std::filesystem::path catalog_file = top.has("catalog") ? top.path("catalog") : "";
  const Value own_catalog = catalog_file.empty() ? Value() : catalog_with(catalog_file, top.where("catalog"));
  if (!catalog_file.empty()) top.use_catalog(own_catalog);
  scenario.fabric = read_fabric(top.section("fabric"), implied_protocol(top.section("network")));
  scenario.network = read_network(top.section("network"), scenario.fabric.hardware.protocol);
  scenario.fabric.lid_limited = scenario.network.transport == TransportKind::infiniband;
  scenario.fabric.lids_per_port = 1U << scenario.network.routing.manager.lmc;
  if (scenario.engine != EngineKind::flow) check_lookahead(top, scenario);
  scenario.mig = read_mig(top.sections("mig"), scenario.fabric.host, scenario.fabric.hosts);
  scenario.jobs = read_jobs(top.sections("jobs"), scenario.fabric.host, scenario.fabric.hosts, scenario.mig,
                            scenario.warnings);
  for (const Section& fault : top.sections("faults")) scenario.faults.push_back(read_fault(fault));

  scenario.inputs = scenario.network.routing.manager.files;
  scenario.inputs.insert(scenario.inputs.end(), {source.file, scenario.fabric.file, catalog_file});
  std::ranges::copy(scenario.mig.files, std::back_inserter(scenario.inputs));
  for (const JobSpec& job : scenario.jobs) {
    std::ranges::copy(job.files(), std::back_inserter(scenario.inputs));
  }
  std::erase(scenario.inputs, std::filesystem::path());
  return scenario;
}

}  // namespace closim
