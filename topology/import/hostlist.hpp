// Slurm's short form for many names, in which gpu[01-03,07],login means five hosts.
#pragma once

#include "base/diagnostics.hpp"

namespace closim::inline imports {

constexpr std::size_t most_named_hosts = 2'000'000;

// The items between the commas and blanks that are outside brackets.
std::vector<std::string_view> split_hostlist(std::string_view hostlist);

// Appends the names that one item stands for. Throws an InputError if that makes too many.
void expand_hostlist(std::string_view item, const Location& where, std::vector<std::string>& names);

}  // namespace closim::inline imports
