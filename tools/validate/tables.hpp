// The parts that the page's tables share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace closim::validate {

// Such as +3.8% for 0.038.
std::string signed_percent(double error);

// The error that is farthest from 0, with its sign.
double worst_error(const std::vector<double>& errors);

// Their count, median and worst.
std::string error_cells(const std::vector<double>& errors);

constexpr std::string_view summary_head =
    "| Error in | Rows | Median | Worst | Rows outside the fit | Median | Worst "
    "|\n|---|---|---|---|---|---|---|\n";

std::string summary_row(std::string_view what, const std::vector<double>& all,
                        const std::vector<double>& unfitted);

}  // namespace closim::validate
