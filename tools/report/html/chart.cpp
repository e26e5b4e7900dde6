#include "tools/report/html/chart.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tools/report/html/page.hpp"

namespace closim {
namespace {

constexpr double chart_width = 540;
constexpr double chart_height = 320;
constexpr double left_edge = 64;
constexpr double right_edge = chart_width - 24;
constexpr double top_edge = 12;
constexpr double bottom_edge = chart_height - 48;
constexpr std::size_t most_labels = 8;

// Okabe and Ito's, which color-blind readers can tell apart. The shapes differ too.
constexpr std::array<std::string_view, 7> series_colors = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                           "#d55e00", "#56b4e9", "#000000"};
constexpr std::array<std::string_view, 4> marker_paths = {
    "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0", "m-4-4h8v8h-8z", "m0-5l5 9h-10z", "m0-6l5 6l-5 6l-5-6z"};

std::string marker(std::size_t series, double x, double y, std::string_view hover) {
  return fmt::format(
      R"(<path d="M{:.1f} {:.1f}{}" fill="#fff" fill-opacity=".4" stroke="{}" stroke-width="2"><title>{}</title></path>)",
      x, y, marker_paths.at(series % marker_paths.size()), series_colors.at(series % series_colors.size()),
      escape_html(hover));
}

// Runs between round numbers that are 1, 2 or 5 times a power of ten apart.
class Scale {
 public:
  Scale(double least, double most, double from, double to) : from_(from), to_(to) {
    if (most - least <= 1e-6 * std::abs(most)) {
      const double margin = most == 0 ? 1 : std::abs(most) / 10;
      least -= margin;
      most += margin;
    }
    const double rough = (most - least) / 6;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    step_ = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    first_ = std::floor(least / step_);
    steps_ = static_cast<int>(std::ceil(most / step_) - first_);
  }

  double operator()(double value) const { return from_ + (value / step_ - first_) / steps_ * (to_ - from_); }
  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= steps_; ++i) values.push_back((first_ + i) * step_);
    return values;
  }

 private:
  double from_;
  double to_;
  double step_;
  double first_;
  int steps_;
};

std::string axes(const Chart& chart, const Scale& x, const Scale& y) {
  std::string svg;
  for (const double tick : y.ticks()) {
    svg += fmt::format(
        R"(<path d="M{0} {1:.1f}H{2}" stroke="#e2e2e2"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:.7g}</text>)",
        left_edge, y(tick), right_edge, left_edge - 8, tick);
  }
  const auto label = [&](double at, std::string_view text) {
    svg += fmt::format(
        R"(<path d="M{0:.1f} {1}v5" stroke="#555"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
        x(at), bottom_edge, bottom_edge + 19, escape_html(text));
  };
  for (std::size_t i = 0; i < chart.categories.size(); i += chart.categories.size() / (most_labels + 1) + 1)
    label(static_cast<double>(i),
          chart.categories[i].substr(0, 72 / std::min(chart.categories.size(), most_labels)));
  for (const double tick : chart.categories.empty() ? x.ticks() : std::vector<double>())
    label(tick, fmt::format("{:.7g}", tick));
  return svg +
         fmt::format(
             R"svg(<path d="M{} {}H{}" stroke="#555"/><text x="{}" y="{}" text-anchor="middle">{}</text><text transform="translate(12 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
             left_edge, bottom_edge, right_edge, (left_edge + right_edge) / 2, chart_height - 8,
             escape_html(chart.x_title), (top_edge + bottom_edge) / 2, escape_html(chart.y_title));
}

std::string polyline(std::vector<ChartPoint> points, const Scale& x, const Scale& y, std::string_view look) {
  std::ranges::stable_sort(points, {}, &ChartPoint::x);
  std::string path;
  for (const ChartPoint& point : points) path += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
  return fmt::format(R"(<polyline points="{}" fill="none" {}/>)", path, look);
}

}  // namespace

std::string html_chart(const Chart& chart) {
  constexpr double far = std::numeric_limits<double>::max();
  std::array<double, 2> xs = {far, -far};
  std::array<double, 2> ys = {chart.from_zero ? 0 : far, -far};
  for (const ChartSeries& series : chart.series) {
    for (const ChartPoint& point : series.points) {
      xs = {std::min(xs[0], point.x), std::max(xs[1], point.x)};
      ys = {std::min(ys[0], point.y - point.spread), std::max(ys[1], point.y + point.spread)};
    }
  }
  if (xs[0] > xs[1]) return {};
  const double margin = chart.categories.empty() ? 0 : 0.5;
  const Scale x(xs[0] - margin, xs[1] + margin, left_edge, right_edge);
  const Scale y(ys[0], ys[1], bottom_edge, top_edge);
  std::string svg =
      axes(chart, x, y) + polyline(chart.guide, x, y, R"(stroke="#555" stroke-dasharray="4 4")");
  for (std::size_t index = 0; index < chart.series.size(); ++index) {
    const ChartSeries& series = chart.series[index];
    const std::string look =
        fmt::format(R"(stroke="{}" stroke-width="2")", series_colors.at(index % series_colors.size()));
    if (series.joined) svg += polyline(series.points, x, y, look);
    for (const ChartPoint& point : series.points) {
      if (point.spread > 0)
        svg += fmt::format(R"(<path d="M{:.1f} {:.1f}V{:.1f}" {}/>)", x(point.x), y(point.y - point.spread),
                           y(point.y + point.spread), look);
      svg += marker(index, x(point.x), y(point.y), point.hover);
    }
  }
  return fmt::format(
      "<figure><figcaption>{0}</figcaption><svg viewBox=\"0 0 {1} {2}\" width=\"{1}\" role=\"img\" "
      "aria-label=\"{0}\">{3}</svg></figure>\n",
      escape_html(chart.title), chart_width, chart_height, svg);
}

// With more series than colors, only hovering tells them apart.
std::string html_legend(const std::vector<ChartSeries>& series) {
  if (series.size() < 2 || series.size() > series_colors.size() * marker_paths.size()) return {};
  std::string html = "<p class=legend>";
  for (std::size_t i = 0; i < series.size(); ++i)
    html += fmt::format(R"(<span><svg viewBox="0 0 16 16" width="14">{}</svg> {}</span>)",
                        marker(i, 8, 8, ""), escape_html(series[i].name));
  return html + "</p>\n";
}

}  // namespace closim
