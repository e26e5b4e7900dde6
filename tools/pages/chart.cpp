#include "tools/pages/chart.hpp"

namespace closim::inline pages {
namespace {

Json points_json(const std::vector<ChartPoint>& points) {
  Json all = Json::array();
  for (const ChartPoint& point : points) {
    Json& json = all.emplace_back(
        Json{{"x", significant(point.x, 7)}, {"y", significant(point.y, 7)}, {"text", point.text}});
    if (point.spread > 0) json["spread"] = significant(point.spread);
    if (!point.settings.empty())
      json["change"] = {{"settings", point.settings}, {"flags", set_flags(point.settings)}};
  }
  return all;
}

}  // namespace

Json json_of(const Chart& chart) {
  Json series = Json::array();
  for (const ChartSeries& one : chart.series) {
    if (!one.points.empty())
      series.push_back({{"name", one.name},
                        {"joined", one.joined},
                        {"marked", one.marked},
                        {"points", points_json(one.points)}});
  }
  if (series.empty()) return nullptr;
  return {{"kind", "chart"},
          {"title", chart.title},
          {"x_title", chart.x_title},
          {"y_title", chart.y_title},
          {"series", series},
          {"categories", chart.categories},
          {"frontier", points_json(chart.frontier)},
          {"from_zero", chart.from_zero},
          {"log_seconds", chart.log_seconds},
          {"wide", chart.wide},
          {"run_units_per_s", chart.run_units_per_s}};
}

Json json_of(const BarChart& chart) {
  if (chart.bars.empty()) return nullptr;
  Json bars = Json::array();
  for (const BarChart::Bar& bar : chart.bars)
    bars.push_back({{"label", bar.label}, {"values", bar.values}, {"texts", bar.texts}});
  return {{"kind", "bars"},
          {"title", chart.title},
          {"x_title", chart.x_title},
          {"y_title", chart.y_title},
          {"parts", chart.parts},
          {"x_end", chart.x_end},
          {"bars", bars}};
}

}  // namespace closim::inline pages
