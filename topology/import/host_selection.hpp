// Reads a scenario key that chooses hosts by their names. Its value is a name, a hostlist such as gpu[1-8], a
// pattern such as gpu*, a list of those, or {file: PATH} for one of Slurm's files.
#pragma once

#include "base/section.hpp"
#include "topology/import/slurm_file.hpp"

namespace closim::inline imports {

struct HostSelection {
  struct Group {
    std::vector<std::uint32_t> hosts;  // as places among the names, in order and each once
    Location where;
    std::optional<SlurmGpus> gpus = {};
  };

  // One for each item of a list or record of a file. A pattern with parentheses, as in (rack*)-c*, makes one
  // for each text that they match.
  std::vector<Group> groups;
  std::filesystem::path file = {};  // empty unless one was read

  // Of all the groups, in order and each once.
  [[nodiscard]] std::vector<std::uint32_t> hosts() const;
};

// What the groups stand for. That decides which records of a file are read.
enum class HostGroups : std::uint8_t { any, nvlink_domains };

Key hosts_key(std::string_view name, std::string_view help);

// Letter case and a name's domain, as in gpu1.example.org, do not matter. `noun` says what the names are of.
// Throws an InputError if an item matches none, and warns of the other names that are not among them.
HostSelection select_hosts(Section& section, std::string_view key, const std::vector<std::string>& names,
                           std::string_view noun, Warnings& warnings, HostGroups groups = HostGroups::any);

// In lowercase, and without its domain.
std::string short_host_name(std::string_view name);

}  // namespace closim::inline imports
