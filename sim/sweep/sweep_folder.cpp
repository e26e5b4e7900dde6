#include "sim/sweep/sweep_folder.hpp"

#include <fmt/core.h>
#include <fstream>
#include <nlohmann/json.hpp>

#include <sstream>

#include "base/format.hpp"
#include "base/output_file.hpp"

namespace closim::inline sweep {
namespace {

constexpr int folder_version = 1;

std::string text_of(const Json& json) { return json_text(json, 1) + '\n'; }

std::optional<Json> read_if_whole(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  std::optional<Json> json = parse_json(text.str());
  return json && json->is_object() && json->value("error", Json("")).is_string() ? std::move(json)
                                                                                 : std::nullopt;
}

// The order of keys does not matter.
bool same_content(const Json& a, const Json& b) {
  if (!a.is_structured() || a.type() != b.type() || a.size() != b.size())
    return json_text(a, -1) == json_text(b, -1);
  if (a.is_array()) return std::equal(a.begin(), a.end(), b.begin(), same_content);
  for (auto item = a.begin(); item != a.end(); ++item) {
    if (!b.contains(item.key()) || !same_content(*item, b[item.key()])) return false;
  }
  return true;
}

// Shards may be starting it at the same time.
bool is_unused(const std::filesystem::path& folder) {
  return std::ranges::all_of(std::filesystem::directory_iterator(folder),
                             [](const std::filesystem::directory_entry& entry) {
                               return entry.path().filename().string().starts_with("sweep.json");
                             });
}

}  // namespace

SweepFolder::SweepFolder(std::filesystem::path path, Location named_at, const ScenarioSource& source,
                         const SweepPlan& plan, const SweepInputs& inputs)
    : path_(std::move(path)), named_at_(std::move(named_at)), fingerprints_(inputs.fingerprints) {
  Json manifest = {{"schema", folder_version},
                   {"scenario", json_of(source.document)},

                   {"vary", Json::array()}};
  for (const SweepAxis& axis : plan.axes)
    manifest["vary"].push_back({{"key", axis.key}, {"values", axis.values}});
  const auto refuse = [&](std::string_view problem) {
    return InputError(named_at_, fmt::format("'{}' {}; choose another folder", path_.string(), problem));
  };
  std::error_code error;
  create_directories(path_, error);
  if (error) throw refuse("cannot be made: " + lowercase(error.message()));
  if (is_unused(path_) && !exists(path_ / "sweep.json")) write("sweep.json", text_of(manifest));
  const std::optional<Json> found = read_if_whole(path_ / "sweep.json");
  if (!found) throw refuse("holds files that are not a sweep's");

  for (const auto& [key, what] : {std::pair("schema", "a later closim"),
                                  {"scenario", "another scenario"},
                                  {"vary", "other keys or values"}}) {
    if (!same_content(found->value(key, Json()), manifest[key]))
      throw refuse(fmt::format("holds a sweep of {}", what));
  }
  create_directory(path_ / "points", error);
}

std::filesystem::path SweepFolder::file_of(std::uint32_t point) {
  return fmt::format("points/{:05}.json", point);
}

std::optional<Json> SweepFolder::load(std::uint32_t point) const {
  if (unstored_errors_.contains(point)) return Json{{"error", unstored_errors_.at(point)}};
  std::optional<Json> result = read_if_whole(path_ / file_of(point));
  if (result && result->value("made_from", Json()) != fingerprints_[point]) return std::nullopt;
  return result;
}

void SweepFolder::store(std::uint32_t point, Json result) {
  const std::scoped_lock lock(mutex_);
  if (result.contains(of_this_machine)) {
    unstored_errors_[point] = result["error"];
    return;
  }
  if (read_if_whole(path_ / file_of(point))) {
    create_directory(path_ / "earlier");
    const auto name = [&](int copy) { return fmt::format("earlier/{:05}-{}.json", point, copy); };
    int copy = 1;
    while (exists(path_ / name(copy))) ++copy;
    rename(path_ / file_of(point), path_ / name(copy));
  }
  result["made_from"] = fingerprints_[point];
  write(file_of(point), text_of(result));
}

Warnings SweepFolder::warn_of_outdated(const std::vector<std::uint32_t>& missing) const {
  const auto outdated = static_cast<std::size_t>(std::ranges::count_if(
      missing, [&](std::uint32_t point) { return read_if_whole(path_ / file_of(point)).has_value(); }));
  Warnings warnings;
  if (outdated > 0)
    warnings.add("outdated-points",
                 fmt::format("{} came from another version of closim or from other input files, and will run "
                             "again. The old results move to {}.",
                             format_count(outdated, "stored point"), (path_ / "earlier").string()));
  return warnings;
}

void SweepFolder::write(const std::filesystem::path& name, std::string_view text) const {
  OutputFile(path_ / name, named_at_, {}).save(text);
}

}  // namespace closim::inline sweep
