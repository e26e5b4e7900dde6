#include "sim/study/sweep_folder.hpp"

#include <fmt/core.h>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "base/byte_stream.hpp"
#include "base/hash.hpp"
#include "base/output_file.hpp"

namespace closim {
namespace {

constexpr int folder_version = 1;

std::string text_of(const Json& json) { return json_text(json, 1) + '\n'; }

std::optional<Json> read_if_whole(const std::filesystem::path& path) {
  constexpr int deepest = 64;
  Json json = Json::parse(
      std::ifstream(path), [](int depth, Json::parse_event_t, const Json&) { return depth < deepest; },
      false);
  return json.is_object() && json.value("error", Json("")).is_string() ? std::optional(std::move(json))
                                                                       : std::nullopt;
}

// Of the files that the scenario names, so that a changed trace or catalog makes another sweep.
std::string fingerprint(const ScenarioSource& source, const SweepPlan& plan) {
  std::set<std::filesystem::path> seen = {source.file};
  std::uint64_t state = 0;
  try {
    for (const std::filesystem::path& input :
         read_scenario({plan.document_at(source.document, 0), source.file, source.name}).inputs) {
      if (!seen.insert(input).second) continue;
      ByteStream bytes(input, {}, ~std::uint64_t{0});
      for (std::string_view block; !(block = bytes.next_block()).empty();) {
        for (const char c : block) state = hash(state, static_cast<unsigned char>(c));
      }
    }
  } catch (const InputError&) {
    return "unknown";
  }
  return fmt::format("{:016x}", state);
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
                         const SweepPlan& plan)
    : path_(std::move(path)), named_at_(std::move(named_at)) {
  Json manifest = {{"schema", folder_version},
                   {"scenario", json_of(source.document)},
                   {"inputs", fingerprint(source, plan)},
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
  // The order of a scenario's keys does not matter.
  for (const auto& [key, what] : {std::pair("schema", "a later closim"),
                                  {"scenario", "another scenario"},
                                  {"vary", "other keys or values"},
                                  {"inputs", "other input files"}}) {
    if (nlohmann::json(found->value(key, Json())) != nlohmann::json::parse(text_of(manifest[key])))
      throw refuse(fmt::format("holds a sweep of {}", what));
  }
  create_directory(path_ / "points", error);
}

std::filesystem::path SweepFolder::file_of(std::uint32_t point) {
  return fmt::format("points/{:05}.json", point);
}

bool SweepFolder::has(std::uint32_t point) const { return load(point).has_value(); }

std::optional<Json> SweepFolder::load(std::uint32_t point) const {
  return read_if_whole(path_ / file_of(point));
}

void SweepFolder::store(std::uint32_t point, const Json& result) const {
  write(file_of(point), text_of(result));
}

void SweepFolder::write(const std::filesystem::path& name, std::string_view text) const {
  OutputFile(path_ / name, named_at_, {}).save(text);
}

}  // namespace closim
