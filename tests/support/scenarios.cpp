#include "support/scenarios.hpp"

#include <fmt/format.h>

#include "base/document.hpp"
#include "sim/remedies/what_if.hpp"

namespace closim::tests {

std::string simple(const std::string& fabric, const std::string& jobs) {
  return "fabric: {host: {gpus: 1, nics: 1, nic_speed: 400G}, " + fabric +
         "}\nnetwork: {transport: ideal, routing: spray}\njobs: [" + jobs + "]\n";
}

std::string collective(const std::string& op, const std::string& size, const std::string& more) {
  return "{collective: {op: " + op + ", size: " + size + (more.empty() ? "" : ", " + more) + "}}";
}

namespace {

ScenarioSource source_of(const std::string& yaml, const Settings& settings) {
  last_scenario() = fmt::format("{}\nwith {}", yaml, fmt::join(settings, " and "));
  ScenarioSource source = yaml.find(':') == std::string::npos
                              ? open_scenario(yaml)
                              : ScenarioSource{parse_yaml(yaml, "test.yaml"), {}, "test"};
  for (const std::string& setting : settings) apply_override(source.document, setting, "--set");
  return source;
}

}  // namespace

std::string& last_scenario() {
  thread_local std::string text;
  return text;
}

Scenario read(const std::string& yaml, const Settings& settings) {
  return read_scenario(source_of(yaml, settings));
}

Result what_if(const std::string& yaml, const Settings& settings) {
  const Scenario scenario = read(yaml, settings);
  Result result = simulate(scenario);
  Study study;
  result.what_if = try_remedies(source_of(yaml, settings), scenario, result, study);
  return result;
}

Result size(const std::string& yaml, const Settings& settings) { return size_fabric(read(yaml, settings)); }
Result run(const std::string& yaml, const Settings& settings) { return simulate(read(yaml, settings)); }
double seconds(const std::string& yaml, const Settings& settings) {
  return run(yaml, settings).jobs.at(0).time.seconds();
}

Json own_fields(const JobResult& job) { return *job.fields; }

Recording record(const std::string& yaml, const Settings& settings) {
  Recording recording;
  Observer observer;
  observer.on_flow = [&](const FlowRecord& flow) {
    recording.flows.push_back({flow.source,
                               flow.destination,
                               flow.edge.bytes.value,
                               flow.start.seconds(),
                               flow.finish.seconds(),
                               {flow.links.begin(), flow.links.end()}});
  };
  observer.on_link = [&](const LinkLoad& link) { recording.links.push_back(link); };
  recording.result = simulate(read(yaml, settings), observer);
  return recording;
}

}  // namespace closim::tests
