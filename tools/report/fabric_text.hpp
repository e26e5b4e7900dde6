// The part of the terminal report that describes the fabric, its routes and its faults.
#pragma once

#include <string>

#include "sim/results/result.hpp"

namespace closim {

std::string fabric_text(const Result& result);

}  // namespace closim
