// Finds a Chakra trace's files, and its process groups.
#include <charconv>

#include "base/json_file.hpp"
#include "workloads/traces/chakra_inputs.hpp"

namespace closim::inline traces {
namespace {

namespace fs = std::filesystem;

struct RankFile {
  std::string prefix;
  std::uint32_t rank = 0;
};

std::optional<RankFile> parse_name(fs::path name) {
  if (name.extension() == ".gz" || name.extension() == ".xz") name = name.stem();
  const std::string stem = name.stem().string();
  const std::size_t mark = stem.find_last_of("._-");
  if (name.extension() != ".et" || mark == std::string::npos) return std::nullopt;
  RankFile file{stem.substr(0, mark)};
  const char* const end = stem.data() + stem.size();
  const auto [stop, error] = std::from_chars(stem.data() + mark + 1, end, file.rank);
  return stop == end && error == std::errc() ? std::optional(file) : std::nullopt;
}

std::optional<std::vector<TpGroupId>> members_of(const nlohmann::json& list) {
  if (!list.is_array()) return std::nullopt;
  std::vector<TpGroupId> members;
  for (const nlohmann::json& rank : list) {
    if (!rank.is_number_unsigned() || rank >= TpGroupId::none) return std::nullopt;
    members.emplace_back(rank.get<std::uint32_t>());
  }
  std::ranges::sort(members);
  members.erase(std::unique(members.begin(), members.end()), members.end());
  return members;
}

// The JSON is the one string of a Python list: ['[{"pg_name": "1", "ranks": [0, 1]}]']. Null if it is
// damaged.
nlohmann::json declared_groups(std::string_view input_values) {
  if (input_values.size() < 4) return {};
  nlohmann::json list =
      nlohmann::json::parse(input_values.substr(2, input_values.size() - 4), nullptr, false);
  return list.is_array() ? std::move(list) : nlohmann::json();
}

}  // namespace

std::vector<fs::path> find_chakra_files(const TraceRequest& request) {
  std::error_code error;
  const bool is_folder = is_directory(request.path, error);
  const std::optional<RankFile> named = is_folder ? std::nullopt : parse_name(request.path.filename());
  if (!is_folder && !named && exists(request.path, error)) return {request.path};
  std::string wanted = named ? named->prefix : request.path.filename().string();
  if (!named && (wanted.ends_with('_') || wanted.ends_with('.'))) wanted.pop_back();
  std::map<std::string, std::map<std::uint32_t, fs::path>> traces;
  const fs::path folder = is_folder                        ? request.path
                          : request.path.has_parent_path() ? request.path.parent_path()
                                                           : ".";
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::optional<RankFile> file = parse_name(entry.path().filename());
    if (!file || (!is_folder && file->prefix != wanted)) continue;
    // Of a file and its compressed copy, the plain one counts.
    fs::path& path = traces[file->prefix][file->rank];
    if (path.empty() || entry.path() < path) path = entry.path();
  }
  if (traces.empty())
    throw InputError(request.path_at, fmt::format("there is no trace at '{}'; give the prefix of files named "
                                                  "PREFIX.0.et, PREFIX.1.et and so on, or their folder",
                                                  request.path.string()));
  const auto& [prefix, by_rank] = *traces.begin();
  if (traces.size() > 1)
    throw InputError(request.path_at,
                     fmt::format("the folder holds several traces; add one's prefix to the path, such as {}",
                                 quote(prefix)));
  // A number after a dash or an underscore need not be a rank.
  if (named && !by_rank.contains(0) && !request.path.filename().string().starts_with(prefix + '.'))
    return {request.path};
  std::vector<fs::path> files;
  for (const auto& [rank, path] : by_rank) {
    if (rank != files.size())
      throw InputError(request.path_at,
                       fmt::format("rank {0} has no file; add {1}.{0}.et", files.size(), prefix));
    request.folder.require_access(path, request.path_at);
    files.push_back(path);
  }
  return files;
}

ProcessGroups read_group_file(const TraceRequest& request) {
  ProcessGroups groups;
  if (request.groups.path.empty()) return groups;
  const nlohmann::json json = read_json_file(request.groups.path, request.groups.named_at);
  for (const auto& [name, list] : json.items()) {
    const auto members = json.is_object() ? members_of(list) : std::nullopt;
    if (!members)
      throw InputError(
          {request.groups.path.string(), 1, 1},
          fmt::format(R"(group {} is no list of ranks; write the file as {{"1": [0, 1], "2": [2, 3]}})",
                      quote(name)));
    groups[name] = *members;
  }
  return groups;
}

std::uint32_t declared_world(std::string_view input_values) {
  std::uint32_t world = 0;
  for (const nlohmann::json& group : declared_groups(input_values)) {
    const auto members = group.contains("ranks") ? members_of(group["ranks"]) : std::nullopt;
    if (members && members->empty() && group.contains("group_size") &&
        group["group_size"].is_number_unsigned())
      world = std::max(world, group["group_size"].get<std::uint32_t>());
  }
  return world;
}

bool add_declared_groups(std::string_view input_values, ProcessGroups& groups) {
  const nlohmann::json list = declared_groups(input_values);
  for (const nlohmann::json& group : list) {
    if (!group.contains("pg_name") || !group.contains("ranks") || !group["pg_name"].is_primitive())
      return false;
    const auto members = members_of(group["ranks"]);
    if (!members) return false;
    const nlohmann::json& name = group["pg_name"];
    groups.try_emplace(name.is_string() ? name.get<std::string>() : name.dump(), *members);
  }
  return list.is_array();
}

}  // namespace closim::inline traces
