#include "tools/report/html/axis.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "tools/report/html/page.hpp"

namespace closim {

Scale::Scale(double least, double most, double from, double to, double least_step) : from_(from), to_(to) {
  if (most - least <= 1e-6 * std::abs(most)) {
    const double margin = most == 0 ? 1 : std::abs(most) / 100;
    least -= least == 0 ? 0 : margin;
    most += margin;
  }
  const double rough = (most - least) / 7;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  step_ = std::max(power * (rough > 5 * power   ? 10
                            : rough > 2 * power ? 5
                            : rough > power     ? 2
                                                : 1),
                   least_step);
  // A rounding error must not add a step.
  constexpr double slack = 1e-4;
  first_ = std::floor(least / step_ + slack);
  steps_ = std::max(static_cast<int>(std::ceil(most / step_ - slack) - first_), 1);
}

std::vector<Scale::Label> Scale::labels() const {
  std::vector<Label> labels;
  for (int i = 0; i <= steps_; ++i)
    labels.push_back({(first_ + i) * step_, fmt::format("{:.7g}", (first_ + i) * step_)});
  return labels;
}

std::string x_axis(const Scale& x, const std::vector<Scale::Label>& labels, double y,
                   std::string_view title) {
  std::string svg =
      fmt::format(R"(<path d="M{} {}H{}" stroke="#555"/><text x="{}" y="{}" text-anchor="middle">{}</text>)",
                  x.from(), y, x.to(), (x.from() + x.to()) / 2, y + 40, escape_html(title));
  for (const auto& [value, text] : labels)
    svg += fmt::format(
        R"(<path d="M{0:.1f} {1}v5" stroke="#555"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
        x(value), y, y + 19, escape_html(text));
  return svg;
}

std::string y_axis(const Scale& y, const Scale& x, std::string_view title) {
  std::string svg =
      fmt::format(R"svg(<text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
                  (y.from() + y.to()) / 2, escape_html(title));
  for (const auto& [value, text] : y.labels())
    svg += fmt::format(
        R"(<path d="M{0} {1:.1f}H{2}" stroke="#e2e2e2"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
        x.from(), y(value), x.to(), x.from() - 8, text);
  return svg;
}

}  // namespace closim
