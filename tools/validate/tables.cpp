#include "tools/validate/tables.hpp"

#include "sim/calibration/size_sweep.hpp"

namespace closim::validate {

Value read_measurements(const std::string& name) {
  const std::string path = MEASUREMENTS "/" + name;
  return parse_yaml(read_text_file(path, {path}), path);
}

Scenario scenario_in_text(const std::string& yaml, const std::string& name) {
  return read_scenario(open_text(yaml, name, {}, name));
}

std::string signed_percent(double error) { return fmt::format("{:+.1f}%", 100 * error); }

double worst_error(const std::vector<double>& errors) {
  return errors.empty() ? 0 : std::ranges::max(errors, {}, [](double error) { return std::abs(error); });
}

std::string error_cells(const std::vector<double>& errors) {
  return fmt::format("{} | {} | {}", errors.size(), format_percent(median_error(errors)),
                     signed_percent(worst_error(errors)));
}

std::string summary_row(std::string_view what, const std::vector<double>& all,
                        const std::vector<double>& unfitted) {
  return fmt::format("| {} | {} | {} |\n", what, error_cells(all), error_cells(unfitted));
}

}  // namespace closim::validate
