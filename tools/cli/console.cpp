#include "tools/cli/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

#include "base/overrides.hpp"
#include "tools/report/progress_bar.hpp"
#include "tools/report/terminal.hpp"

namespace closim::cli {
namespace {

// The part of the pattern between %^ and %$ is colored on a terminal, unless NO_COLOR is set.
spdlog::logger standard_error(const std::string& pattern) {
  const char* const no_color = std::getenv("NO_COLOR");
  const auto mode =
      no_color != nullptr && *no_color != '\0' ? spdlog::color_mode::never : spdlog::color_mode::automatic;
  spdlog::logger logger("closim", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(mode));
  logger.set_pattern(pattern);
  return logger;
}

void write_out(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

}  // namespace

void apply_overrides(Value& document, const Arguments& arguments) {
  for (const std::string& assignment : arguments.overrides)
    apply_override(document, assignment, "--set " + assignment.substr(0, assignment.find('=')));
}

void apply_layout_flags(Value& document, const Arguments& arguments) {
  if (arguments.has("--free"))
    apply_override(document, "layout.free=[" + arguments["--free"] + ']', "--free");
  if (arguments.has("--simulations"))
    apply_override(document, "layout.simulations=" + arguments["--simulations"], "--simulations");
}

ScenarioSource open_source(const Arguments& arguments) {
  ScenarioSource source = open_scenario(arguments["SCENARIO"]);
  apply_overrides(source.document, arguments);
  return source;
}

std::unique_ptr<OutputFile> open_output(const Arguments& arguments, std::string_view flag,
                                        std::vector<std::filesystem::path>& taken, OutputKind kind) {
  if (!arguments.has(flag)) return nullptr;
  auto file = std::make_unique<OutputFile>(arguments[flag] == "-" ? "/dev/stdout" : arguments[flag],
                                           Location{std::string(flag)}, taken);
  if (!file->is_standard_output()) keep_scenarios(arguments[flag], kind, {std::string(flag)});
  if (arguments.json && file->is_standard_output() && arguments[flag] != "/dev/null")
    throw InputError({std::string(flag)},
                     "this would share standard output with the JSON; give a file's name");
  taken.emplace_back(arguments[flag]);
  return file;
}

Result with_progress(const Arguments& arguments, Observer observer,
                     const std::function<Result(const Observer&)>& work) {
  std::optional<ProgressBar> bar(std::in_place, !arguments.quiet);
  observer.on_progress = bar->updater();
  Warnings shown;
  observer.on_notice = [&](const Warning& notice) { print_warning(shown.emplace_back(notice), arguments); };
  Result result = work(observer);
  bar.reset();
  for (const Warning& warning : result.warnings) {
    if (!shown.has(warning.code)) print_warning(warning, arguments);
  }
  return result;
}

void print(std::string_view text) { write_out(printable(text)); }

void print_json(const Json& json) { write_out(json_text(json, 2) + '\n'); }

void print_warning(const Warning& warning, const Arguments& arguments) {
  if (arguments.quiet) return;
  standard_error("%^%l:%$ %v").warn(warning_text(warning));
}

void print_warnings(const Warnings& warnings, const Arguments& arguments) {
  for (const Warning& warning : warnings) print_warning(warning, arguments);
}

void print_result(const Result& result, const Arguments& arguments) {
  arguments.json ? print_json(json_of(result)) : print(terminal_report(result));
}

void print_error(std::string_view message) { standard_error("%^%v%$").error(printable(message)); }

}  // namespace closim::cli
