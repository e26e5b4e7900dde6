// What the commands share: loading the scenario, opening outputs, and printing.
#pragma once

#include "base/output_file.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "tools/cli/command.hpp"
#include "tools/commands/commands.hpp"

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

enum class OutputKind : std::uint8_t { not_yaml, other_yaml, chosen_scenario };

// Throws an InputError if an output of this kind must not replace the file. A chosen scenario may replace an
// earlier one.
void keep_scenarios(const std::filesystem::path& path, OutputKind kind, const Location& named_at);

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

// Adds the flags that resume a study and divide it over machines.
std::vector<Parameter> with_study_flags(std::vector<Parameter> parameters);

// Asks the command layer, writes the files that the flags name, and prints the answer. It fills in what the
// flags that commands share ask for. Throws if the answer is a failure.
void respond(const Arguments& arguments, Request request);

// Runs a command as a Slurm job array. Each task gets `--shard I/N` after the command, and a log in `logs`.
// `options` are sbatch's, as a shell would split them. Waits for all tasks, and returns whether sbatch
// reported success.
bool run_slurm_array(const std::vector<std::string>& command, std::uint32_t tasks, const std::string& options,
                     const std::filesystem::path& logs);

}  // namespace closim::cli
