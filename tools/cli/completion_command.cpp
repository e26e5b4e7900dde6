// closim completion
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/catalog.hpp"
#include "tools/cli/console.hpp"

namespace closim {

namespace {

constexpr std::string_view completion_script =
    R"bash(# Bash completion for closim. Load it with: source <(closim completion)
_closim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flags='' names=''
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{commands} --help --version' -- "$word")
    return
  fi
  case ${{COMP_WORDS[1]}} in
{flags}  esac
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{values}    *) [[ $word != -* ]] || names="$flags --help" ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$names" -- "$word")
  if [[ $word != -* && ${{COMP_WORDS[COMP_CWORD - 1]}} != -* ]]; then
    mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen -f -- "$word")
  fi
}}
complete -o default -o filenames -F _closim closim
)bash";

Names values_to_complete(const Parameter& parameter) {
  if (parameter.name != "--host" && parameter.name != "--switch") return parameter.choices;
  Names names;
  for (const Value& entry : catalog().find(parameter.name == "--host" ? "hosts" : "switches")->children)
    names.push_back(entry.key);
  return names;
}

void run_completion(const Arguments& arguments) {
  std::string flags;
  std::string values;
  for (const Command& command : all_commands()) {
    Names own = {"--json", "--set", "--threads", "--quiet", "--force"};
    for (const Parameter& parameter : command.parameters) {
      if (!parameter.name.starts_with('-')) continue;
      own.push_back(parameter.name);
      if (!parameter.placeholder.empty())
        values += fmt::format("    '{} {}') names='{}' ;;\n", command.name, parameter.name,
                              fmt::join(values_to_complete(parameter), " "));
    }
    const bool takes_example = !command.parameters.empty() && !command.parameters[0].name.starts_with('-');
    flags += fmt::format("    {}) flags='{}' names='{}' ;;\n", command.name, fmt::join(own, " "),
                         fmt::join(takes_example ? names_of(examples()) : Names(), " "));
  }
  const std::string script =
      fmt::format(completion_script, fmt::arg("commands", fmt::join(names_of(all_commands()), " ")),
                  fmt::arg("flags", flags), fmt::arg("values", values));
  arguments.json ? print_json({{"bash", script}}) : print(script);
}

}  // namespace

Command completion_command() {
  return {"completion",
          "Print the script that completes closim's words in bash",
          {},
          {"source <(closim completion)"},
          run_completion};
}

}  // namespace closim
