#include "sim/study/study_folder.hpp"

#include "base/hash.hpp"
#include "base/output_file.hpp"
#include "sim/analysis/result_json.hpp"

namespace closim::inline study {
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
bool is_unused(const std::filesystem::path& folder, const std::string& manifest) {
  return std::ranges::all_of(std::filesystem::directory_iterator(folder),
                             [&](const std::filesystem::directory_entry& entry) {
                               return entry.path().filename().string().starts_with(manifest);
                             });
}

std::string file_of(const std::string& name) { return "points/" + name + ".json"; }

}  // namespace

std::uint64_t Fingerprints::hash_files(const Paths& files, const Paths& own_files) {
  std::uint64_t state = 0;
  for (const std::filesystem::path& file : files) {
    if (std::ranges::count(own_files, file) > 0) continue;
    const auto [entry, is_new] = contents_.try_emplace(file);
    if (is_new) {
      ByteStream bytes(file, {file.string()}, ~std::uint64_t{0});
      for (auto block = bytes.next_block(); !block.empty(); block = bytes.next_block())
        entry->second = hash_text(entry->second, block);
    }
    state = hash(state, entry->second);
  }
  return state;
}

std::string Fingerprints::text(std::uint64_t hash) {
  return fmt::format("{} {:016x}", closim_version(), hash);
}

StudyFolder::StudyFolder(std::filesystem::path path, Location named_at, const std::string& kind,
                         const Json& subject)
    : path_(std::move(path)), named_at_(std::move(named_at)) {
  Json manifest = {{"schema", folder_version}};
  manifest.update(subject);
  const std::string file = kind + ".json";
  const auto refuse = [&](std::string_view problem) {
    return InputError(named_at_, fmt::format("'{}' {}; choose another folder", path_.string(), problem));
  };
  std::error_code error;
  create_directories(path_, error);
  if (error) throw refuse("cannot be made: " + lowercase(error.message()));
  if (is_unused(path_, file) && !exists(path_ / file)) write(file, text_of(manifest));
  const std::optional<Json> found = read_if_whole(path_ / file);
  if (!found) throw refuse(fmt::format("holds files that are not a {}'s", kind));

  for (const auto& [key, what] : {std::pair("schema", "a later closim"),
                                  {"scenario", "another scenario"},
                                  {"vary", "other keys or values"}}) {
    if (!same_content(found->value(key, Json()), manifest.value(key, Json())))
      throw refuse(fmt::format("holds a {} of {}", kind, what));
  }
  create_directory(path_ / "points", error);
}

bool StudyFolder::has(const std::string& name) const {
  return read_if_whole(path_ / file_of(name)).has_value();
}

std::optional<Json> StudyFolder::load(const std::string& name, const std::string& fingerprint) const {
  std::optional<Json> entry = read_if_whole(path_ / file_of(name));
  if (entry && entry->value("made_from", Json()) != fingerprint) return std::nullopt;
  return entry;
}

// Another shard may have stored the same in the meantime.
void StudyFolder::store(const std::string& name, const std::string& fingerprint, Json entry) {
  const std::scoped_lock lock(mutex_);
  if (has(name) && !load(name, fingerprint)) {
    create_directory(path_ / "earlier");
    const auto place = [&](int copy) { return path_ / fmt::format("earlier/{}-{}.json", name, copy); };
    int copy = 1;
    while (exists(place(copy))) ++copy;
    std::error_code already_moved;
    rename(path_ / file_of(name), place(copy), already_moved);
  }
  entry["made_from"] = fingerprint;
  write(file_of(name), text_of(entry));
}

void StudyFolder::write(const std::filesystem::path& name, std::string_view text) const {
  OutputFile(path_ / name, named_at_, {}).save(text);
}

}  // namespace closim::inline study
