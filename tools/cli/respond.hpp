// Asks the command layer, writes the files that the flags name, and prints the answer.
#pragma once

#include "tools/cli/console.hpp"
#include "tools/commands/commands.hpp"

namespace closim::cli {

// Adds the flags that resume a study and divide it over machines.
std::vector<Parameter> with_study_flags(std::vector<Parameter> parameters);

// It fills in what the flags that commands share ask for. Throws if the answer is a failure.
void respond(const Arguments& arguments, Request request);

}  // namespace closim::cli
