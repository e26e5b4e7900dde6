#include "base/machine.hpp"

#include <sys/resource.h>
#include <unistd.h>
#include <fstream>

#include "base/text.hpp"

namespace closim::inline base {

// Each line of /proc/self/cgroup is NUMBER:CONTROLLERS:PATH. Version 2 lists no controllers.
std::optional<Bytes> control_group_limit(const std::filesystem::path& root) {
  std::optional<Bytes> least;
  const auto apply_limit = [&](const std::filesystem::path& file) {
    if (Bytes limit; std::ifstream(file) >> limit.value) least = std::min(least.value_or(limit), limit);
  };
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const bool version_2 = fields[1].empty();
    if (!version_2 && !find_name("memory", split(fields[1], ','))) continue;
    const std::string_view file = version_2 ? "memory.max" : "memory.limit_in_bytes";
    std::filesystem::path group = root / (version_2 ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
    apply_limit(group / file);
    // A scheduler sets its limit on a group above the process's own.
    for (const std::filesystem::path& step : std::filesystem::path(fields[2]).relative_path()) {
      group /= step;
      apply_limit(group / file);
    }
  }
  return least;
}

Bytes machine_memory() {
  auto least =
      static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0)
      least = std::min<std::uint64_t>(least, limit.rlim_cur);
  }
  const Bytes memory{static_cast<std::int64_t>(least)};
  return std::min(memory, control_group_limit("/").value_or(memory));
}

void limit_memory(Bytes most) {
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, static_cast<rlim_t>(most.value));
  setrlimit(RLIMIT_DATA, &limit);
}

}  // namespace closim::inline base
