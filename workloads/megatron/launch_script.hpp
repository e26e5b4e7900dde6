// Follows a launch script as a shell would with no arguments and an empty environment, but runs nothing.
#pragma once

#include <string>
#include <string_view>

namespace closim::megatron {

// The expanded text of the last command that `has_flags`, or else of the variables that do. What depends on a
// command's output or on a test of a file carries the mark `unknown_text`. Lines that start with a flag count
// as one command.
std::string launch_command(std::string_view script, const std::string& source,
                           bool (*has_flags)(std::string_view text));

}  // namespace closim::megatron
