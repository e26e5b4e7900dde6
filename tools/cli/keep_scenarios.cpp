// Keeps an output from replacing a scenario, as it would when a file's name is left out before `*.yaml`.
#include "tools/cli/console.hpp"

#include "base/input_file.hpp"

namespace closim::cli {
namespace {

// A larger file is known by its name alone, since parsing an old table of flows would take seconds.
constexpr std::uint64_t largest_parsed = 1'000'000;

}  // namespace

void keep_scenarios(const std::filesystem::path& path, OutputKind kind, const Location& named_at) {
  std::error_code error;
  if (!is_regular_file(path, error) || file_size(path, error) == 0) return;
  bool was_chosen = false;
  bool is_scenario = false;
  Problems().attempt([&] {
    const std::string text = read_text_file(path, named_at, largest_parsed);
    was_chosen = text.starts_with(chosen_heading);
    is_scenario = parse_yaml(text, path.string()).find("fabric") != nullptr;
  });
  if (kind == OutputKind::chosen_scenario && was_chosen) return;
  const bool named_yaml = find_name(path.extension().string(), {".yaml", ".yml"}).has_value();
  if (is_scenario || (named_yaml && kind != OutputKind::other_yaml))
    throw InputError(named_at,
                     fmt::format("this would overwrite the {} '{}'; name another file to write, or delete it",
                                 is_scenario ? "scenario" : "YAML file", path.string()));
}

}  // namespace closim::cli
