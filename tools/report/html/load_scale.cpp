#include "tools/report/html/load_scale.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <cmath>

#include "base/format.hpp"

namespace closim {

namespace {

constexpr int load_shades = 5;

}  // namespace

LoadScale::LoadScale(const Views& views) : loaded_(views.loaded) {
  ViewLoad all;
  for (const ViewBox& box : views.fabric[0].boxes) all.add(box.load);
  any_down_ = all.down > 0;
  for (const double top : {0.5, 0.25, 0.1, 0.05, 0.01}) {
    if (all.highest <= top) top_ = top;
  }
}

std::string LoadScale::class_of(const ViewLoad& load) const {
  if (load.down > 0) return "down";
  if (!loaded_) return "plain";
  return fmt::format("l{}",
                     std::min(static_cast<int>(std::ceil(load.highest / top_ * load_shades)), load_shades));
}

std::string LoadScale::describe(const ViewLoad& load) const {
  return fmt::format("{}, {}{}{}", format_count(load.cables, "cable"), format_rate(load.gbps * 1e9),
                     load.down > 0 ? fmt::format(", {} down", format_count(load.down)) : "",
                     loaded_ ? ", highest load " + format_percent(load.highest) : "");
}

std::string LoadScale::legend() const {
  std::string html = "<p class=legend>";
  const auto add = [&](const std::string& shade, const std::string& text) {
    html += fmt::format("<span><i class={}></i> {}</span>", shade, text);
  };
  if (loaded_) {
    html += "<span>The busiest link's mean load:</span>";
    add("l0", "idle");
    for (int shade = 1; shade <= load_shades; ++shade)
      add(fmt::format("l{}", shade), fmt::format("up to {:g}%", 100 * top_ * shade / load_shades));
  }
  if (any_down_) add("down", "down at the faults' worst: a whole box, or a cable of a dashed line");
  return html + "</p>\n";
}

}  // namespace closim
