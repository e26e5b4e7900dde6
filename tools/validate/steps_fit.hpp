// Fits the catalog's figures for compute to the published training runs that steps.yaml marks.
#pragma once

#include <string>
#include <vector>

#include "topology/fabric/hardware.hpp"

namespace closim::validate {

struct FittedFigures {
  std::string gpu;
  std::vector<GpuParameter> parameters;
  GpuSpec values;
};

std::vector<FittedFigures> fit_steps();

}  // namespace closim::validate
