// What the commands share: loading the scenario, and writing to standard output and error.
#pragma once

#include <memory>
#include <string_view>

#include "base/output_file.hpp"
#include "sim/analysis/result_json.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "sim/scenario/simulation.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/keep_scenarios.hpp"

namespace closim::cli {

// Both apply --set.
void apply_overrides(Value& document, const Arguments& arguments);
ScenarioSource open_source(const Arguments& arguments);

// Those that set a key. Returns whether any was given.
bool apply_flags(Value& document, const Arguments& arguments);
// Refuses one that cannot fit the memory at that depth, unless --force is given.
inline Scenario load_scenario(Depth depth, const Arguments& arguments) {
  return load_scenario(open_source(arguments), depth, arguments.force);
}

// Null if the flag was not given. Its path joins `taken`, the files that no output may replace.
std::unique_ptr<OutputFile> open_output(const Arguments& arguments, std::string_view flag,
                                        std::vector<std::filesystem::path>& taken,
                                        OutputKind kind = OutputKind::not_yaml);

// Without what a terminal would obey.
void print(std::string_view text);
void print_json(const Json& json);
void print_warning(const Warning& warning, const Arguments& arguments);
void print_warnings(const Warnings& warnings, const Arguments& arguments);
// As --json says.
void print_either(const Json& json, std::string_view text, const Arguments& arguments);
void print_error(std::string_view message);

}  // namespace closim::cli
