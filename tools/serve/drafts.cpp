#include "tools/serve/drafts.hpp"

#include "sim/study/study.hpp"
#include "tools/report/table.hpp"

namespace closim::serve {
namespace {

// Whether --set can name each of its keys. A MIG profile such as 1g.10gb has a dot of its own.
bool has_plain_keys(const Value& mapping) {
  return std::ranges::all_of(mapping.children, [](const Value& child) {
    return !child.key.empty() && child.key.find_first_of(".= ") == std::string::npos;
  });
}

// A key with no value takes its default, as if it were not there.
Value without_empty_keys(Value document) {
  document.children.remove_if([](const Value& child) { return child.kind == Value::Kind::empty; });
  return document;
}

// Reading makes paths absolute, and a scenario should still run once its folder has moved.
void make_relative(Value& value, const std::string& folder) {
  if (value.is_scalar() && value.text.starts_with(folder)) value.text.erase(0, folder.size());
  for (Value& child : value.children) make_relative(child, folder);
}

// Adds the settings that turn one value into the other.
void add_differences(const Value& old, const Value& now, const std::string& path,
                     std::vector<std::string>& settings) {
  if (inline_yaml(old) == inline_yaml(now)) return;
  const auto below = [&](const std::string& step) { return path.empty() ? step : path + '.' + step; };
  const auto is_kept = [&](const Value& child) { return now.find(child.key) != nullptr; };
  if (old.kind == Value::Kind::mapping && now.kind == old.kind &&
      (path.empty() ||
       (has_plain_keys(old) && has_plain_keys(now) && std::ranges::any_of(old.children, is_kept)))) {
    for (const Value& child : old.children) {
      if (!is_kept(child)) settings.push_back(below(child.key) + '=');
    }
    for (const Value& child : now.children) {
      const Value* const before = old.find(child.key);
      if (before != nullptr) {
        add_differences(*before, child, below(child.key), settings);
      } else if (path.empty() && child.kind == Value::Kind::mapping && !child.children.empty() &&
                 has_plain_keys(child)) {
        for (const Value& inner : child.children)
          settings.push_back(fmt::format("{}.{}={}", child.key, inner.key, inline_yaml(inner)));
      } else {
        settings.push_back(below(child.key) + '=' + inline_yaml(child));
      }
    }
  } else if (old.kind == Value::Kind::list && now.kind == old.kind &&
             old.children.size() == now.children.size()) {
    auto before = old.children.begin();
    for (std::size_t index = 0; const Value& item : now.children)
      add_differences(*before++, item, below(std::to_string(index++)), settings);
  } else {
    settings.push_back(path + '=' + inline_yaml(now));
  }
}

}  // namespace

Draft Draft::from(const Json& json) {
  return {json.at("text"), json.value("name", "scenario"), json.value("origin", ""),
          json.value("origin_text", "")};
}

ScenarioSource DraftReader::open(const Draft& draft) const {
  ScenarioSource source = open_text(draft.text, draft.label(), file_, draft.name,
                                    file_.empty() ? FileAccess::none : FileAccess::in_folder);
  source.stored_result.reset();
  return source;
}

std::string DraftReader::with_settings(const Draft& draft, const std::vector<std::string>& settings) const {
  ScenarioSource source = open(draft).with(settings, "--set");
  resolve_as_read(source.document, read_scenario(source).document);
  if (!file_.empty()) make_relative(source.document, (file_.parent_path() / "").string());
  return write_yaml(source.document);
}

bool DraftReader::names_files(std::span<const std::filesystem::path> inputs) const {
  return std::ranges::any_of(
      inputs, [&](const std::filesystem::path& input) { return !input.empty() && input != file_; });
}

Json DraftReader::command_for(std::string_view verb, const Draft& draft,
                              std::span<const std::filesystem::path> inputs, std::string_view flags) const {
  std::vector<std::string> settings;
  const bool compared = !draft.origin.empty() && Problems().attempt([&] {
    add_differences(without_empty_keys(parse_yaml(draft.origin_text, draft.origin)),
                    without_empty_keys(parse_yaml(draft.text, draft.label())), "", settings);
  });
  // A path in --set starts from the working folder, and one in a file from that file's.
  const bool after_saving =
      !compared || (!settings.empty() && names_files(inputs) && !equivalent(file_.parent_path(), "."));
  const std::string scenario =
      after_saving ? shell_word(draft.label())
                   : shell_word(draft.origin) + (settings.empty() ? "" : ' ' + set_flags(settings));
  return {{"command", fmt::format("closim {} {}{}", verb, scenario, flags)}, {"after_saving", after_saving}};
}

}  // namespace closim::serve
