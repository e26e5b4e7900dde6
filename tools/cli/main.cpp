// Parses the command line, runs one command, and turns errors into exit statuses.

#include <CLI/CLI.hpp>
#include <csignal>
#include <new>

#include "base/parallel.hpp"
#include "tools/cli/console.hpp"

#ifdef CLOSIM_MIMALLOC
#include <mimalloc.h>
#endif

namespace closim::cli {
namespace {

enum ExitStatus : int { done = 0, failed = 1, bad_input = 2, stuck = 3 };

void add_parameter(CLI::App& app, const Parameter& parameter, Arguments& arguments) {
  const std::string name = parameter.short_name.empty()
                               ? std::string(parameter.name)
                               : fmt::format("{},{}", parameter.short_name, parameter.name);
  const std::string help(parameter.help);
  const auto keep = [&arguments, key = parameter.name](const std::string& value) {
    arguments.values[key].push_back(value);
  };
  if (name.starts_with('-') && parameter.placeholder.empty()) {
    app.add_flag_callback(
        name, [keep] { keep(""); }, help);
    return;
  }
  if (!name.starts_with('-') && parameter.repeats) {
    app.add_option_function<std::vector<std::string>>(
           name, [keep](const auto& all) { std::ranges::for_each(all, keep); }, help)
        ->required(parameter.required)
        ->type_name("");
    return;
  }
  CLI::Option* const option = app.add_option_function<std::string>(name, keep, help);
  option->type_name(std::string(parameter.placeholder))->required(parameter.required);
  if (parameter.repeats) option->trigger_on_parse();
  if (parameter.choices.empty()) return;
  option->transform(CLI::IsMember(
      std::vector<std::string>(parameter.choices.begin(), parameter.choices.end()), CLI::ignore_case));
}

void add_command(CLI::App& parent, const Command& command, Arguments& arguments, std::uint32_t& threads) {
  CLI::App& app = *parent.add_subcommand(std::string(command.name), std::string(command.summary));
  for (const Parameter& parameter : command.parameters) add_parameter(app, parameter, arguments);
  app.add_flag("--json", arguments.json, "Print one JSON document");
  app.add_option("--set", arguments.overrides, "Change a scenario key, such as jobs.0.traffic.size=4MB")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  app.add_option("--threads", threads, "The default is one for each core")
      ->type_name("N")
      ->check(CLI::Range(1U, most_threads).description(""));
  app.add_flag("--quiet", arguments.quiet, "Show no progress and no warnings");
  app.add_flag("--force", arguments.force, "Go on even if the run needs more memory than the machine has");
  app.footer(fmt::format("Examples:\n  {}", fmt::join(command.examples, "\n  ")));
}

int parse_and_run(int argc, char** argv) {
  const std::vector<Command>& commands = all_commands();
  CLI::App app("closim simulates training on spine-leaf AI datacenter fabrics.", "closim");
  app.set_version_flag("--version", fmt::format("closim {}", closim_version()));
  app.require_subcommand(1);
  app.failure_message([](const CLI::App* parent, const CLI::Error& error) {
    return printable(CLI::FailureMessage::simple(parent, error));
  });
  Arguments arguments;
  std::uint32_t threads = 0;
  for (const Command& command : commands) add_command(app, command, arguments, threads);
  app.footer("Start with: closim run tiny, or closim serve");
  if (argc < 2) {
    std::fputs(app.help().c_str(), stderr);
    return bad_input;
  }
  const std::string_view name = argv[1];
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end() && !name.starts_with('-')) {
    throw InputError({"closim"},
                     fmt::format("unknown command {}; {}", quote(name), suggest(name, names_of(commands))));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : bad_input;
  }
  const Command& chosen =
      *std::ranges::find(commands, app.get_subcommands().at(0)->get_name(), &Command::name);
  arguments.command = chosen.name;
  arguments.parameters = chosen.parameters;
  with_threads(threads, [&] { chosen.run(arguments); });
  return done;
}

}  // namespace
}  // namespace closim::cli

int main(int argc, char** argv) {
#ifdef CLOSIM_MIMALLOC
  // A large run reads its memory at random, and takes a quarter less time on huge pages.
  mi_option_enable(mi_option_large_os_pages);
#endif
  // A file that outgrows its limit is then an error like a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  try {
    return closim::cli::parse_and_run(argc, argv);
  } catch (const closim::InputError& error) {
    closim::cli::print_error(error.what());
    return closim::cli::bad_input;
  } catch (const closim::StuckError& error) {
    closim::cli::print_error(fmt::format("closim: the simulation cannot finish: {}", error.what()));
    return closim::cli::stuck;
  } catch (const std::bad_alloc&) {
    closim::cli::print_error("closim: out of memory; try a smaller fabric or job");
  } catch (const std::exception& error) {
    closim::cli::print_error(fmt::format("closim: {}", error.what()));
  }
  return closim::cli::failed;
}
