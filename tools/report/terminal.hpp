// The report that people read.
#pragma once

#include <string>

#include "sim/results/result.hpp"

namespace closim {

std::string terminal_report(const Result& result);

}  // namespace closim
