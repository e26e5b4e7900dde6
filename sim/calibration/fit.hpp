// Fits a GPU's parameters to measurements by least squares.
#pragma once

#include "topology/fabric/hardware.hpp"

namespace closim::inline calibration {

// The errors that a GPU gives, each as a weighted logarithm of predicted over measured.
using Residuals = std::function<std::vector<double>(const GpuSpec&)>;

// Levenberg-Marquardt on the parameters' logarithms. A weak pull toward `start` holds those that the
// measurements say nothing about, and one that starts at 0 stays there.
GpuSpec fit_gpu(const GpuSpec& start, std::span<const GpuParameter> parameters, const Residuals& residuals);

}  // namespace closim::inline calibration
