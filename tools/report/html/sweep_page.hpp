// A sweep's report.html.
#pragma once

#include <string>

#include "sim/study/sweep_table.hpp"

namespace closim {

std::string sweep_page(const std::string& name, const SweepSummary& summary);

}  // namespace closim
