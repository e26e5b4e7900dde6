// What the machine offers this process.
#pragma once

#include <filesystem>
#include <optional>

#include "base/units.hpp"

namespace closim::inline base {

// The least memory limit of this process's control groups, of either version. `root` holds proc/ and sys/.
std::optional<Bytes> control_group_limit(const std::filesystem::path& root);

// The least of the physical memory, the control group's limit and the process's own.
Bytes machine_memory();

// Makes an allocation that would take the process past this throw std::bad_alloc, where the kernel would kill
// it later.
void limit_memory(Bytes most);

}  // namespace closim::inline base
