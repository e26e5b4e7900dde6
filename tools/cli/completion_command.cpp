// closim completion

#include "tools/cli/console.hpp"
#include "workloads/collectives/algorithms.hpp"

namespace closim::cli {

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
{values}    *' --set' | *' --threads') names='' ;;
    *) [[ $word != -* ]] || names="$flags --help" ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$names" -- "$word")
  if [[ $word != -* && ${{COMP_WORDS[COMP_CWORD - 1]}} != -* ]]; then
    mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen -f -- "$word")
  fi
}}
complete -o default -o filenames -F _closim closim
)bash";

Names catalog_names(std::string_view only_kind = {}) {
  Names names;
  for (const Value& kind : catalog().children) {
    for (const Value& entry : kind.children) {
      if (only_kind.empty() || kind.key == only_kind) names.push_back(entry.key);
    }
  }
  return names;
}

Names values_to_complete(const Parameter& parameter) {
  const std::map<std::string_view, Names> known = {
      {"--host", catalog_names("hosts")},       {"--switch", catalog_names("switches")},
      {"--engine", {"flow", "packet", "both"}}, {"--routing", routing_names()},
      {"--algorithm", names_of(algorithms())},  {"--protocol", nccl_protocol_names()},
      {"SCENARIO", names_of(examples())},       {"OP", collective_op_names()}};
  if (parameter.name != "NAME")
    return known.contains(parameter.name) ? known.at(parameter.name) : parameter.choices;
  Names names = catalog_names();
  for (const EmbeddedFile& example : examples()) names.push_back(example.name);
  return names;
}

void run_completion(const Arguments& arguments) {
  std::string flags;
  std::string values;
  for (const Command& command : all_commands()) {
    Names own = {"--json", "--set", "--threads", "--quiet", "--force"};
    Names words;
    for (const Parameter& parameter : command.parameters) {
      if (!parameter.name.starts_with('-')) {
        std::ranges::copy(values_to_complete(parameter), std::back_inserter(words));
        continue;
      }
      own.push_back(parameter.name);
      if (!parameter.placeholder.empty())
        values += fmt::format("    '{} {}') names='{}' ;;\n", command.name, parameter.name,
                              fmt::join(values_to_complete(parameter), " "));
    }
    flags += fmt::format("    {}) flags='{}' names='{}' ;;\n", command.name, fmt::join(own, " "),
                         fmt::join(words, " "));
  }
  const std::string script =
      fmt::format(completion_script, fmt::arg("commands", fmt::join(names_of(all_commands()), " ")),
                  fmt::arg("flags", flags), fmt::arg("values", values));
  print_either({{"bash", script}}, script, arguments);
}

}  // namespace

Command completion_command() {
  return {"completion",
          "Print the script that completes closim's words in bash",
          {},
          {"source <(closim completion)"},
          run_completion};
}

}  // namespace closim::cli
