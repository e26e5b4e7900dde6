// Keeps an output from replacing a scenario, as it would when a file's name is left out before `*.yaml`.
#pragma once

#include <cstdint>
#include <filesystem>

#include "base/diagnostics.hpp"

namespace closim::cli {

enum class OutputKind : std::uint8_t { not_yaml, other_yaml, chosen_scenario };

// Throws an InputError if an output of this kind must not replace the file. A chosen scenario may replace an
// earlier one.
void keep_scenarios(const std::filesystem::path& path, OutputKind kind, const Location& named_at);

}  // namespace closim::cli
