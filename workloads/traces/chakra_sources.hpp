// Finds a Chakra trace's files, and its process groups.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "workloads/traces/trace.hpp"

namespace closim::inline traces {

// By rank. They are named PREFIX.RANK.et or PREFIX_RANK.et, and may be compressed.
std::vector<std::filesystem::path> find_chakra_files(const TraceRequest& request);

// By name. A group with no members stands for all ranks.
using ProcessGroups = std::map<std::string, std::vector<TpGroupId>>;

ProcessGroups read_group_file(const TraceRequest& request);

// How many ranks the run had, by a `process_group:init` node, or 0 if that does not say.
std::uint32_t declared_world(std::string_view input_values);

// Adds the groups that a `process_group:init` node lists, unless they are known. Returns false if it lists
// none.
bool add_declared_groups(std::string_view input_values, ProcessGroups& groups);

}  // namespace closim::inline traces
