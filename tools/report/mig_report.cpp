// MIG layouts and their changes, as text and as JSON.
#include "tools/report/listings.hpp"

#include "base/parse_units.hpp"

namespace closim::inline report {
namespace {

// Each GPU instance is as wide as its memory. One that is divided lists its compute instances: "3g.40gb
// 1c+2c".
std::string draw(const MigFamily& family, const MigLayout& layout) {
  std::size_t cell = 11;
  for (const MigProfile& profile : family.profiles) {
    if (profile.memory == 1) cell = std::max(cell, profile.name.size() + 1);
  }
  std::string line = "  |";
  std::uint32_t next = 0;
  const auto add = [&](std::string_view label, std::uint32_t slices) {
    if (slices > 0) line += fmt::format("{:^{}}|", label, slices * cell - 1);
    next += slices;
  };
  for (auto instance = layout.begin(); instance != layout.end();) {
    const std::uint32_t start = instance->start;
    const MigProfile& whole = family.gpu_instance(family.profiles[instance->profile]);
    std::string label = whole.name;
    for (char joint = ' '; instance != layout.end() && instance->start == start; ++instance, joint = '+') {
      const MigProfile& profile = family.profiles[instance->profile];
      if (profile.within) label += fmt::format("{}{}c", joint, profile.compute);
    }
    add("-", start - next);
    add(label, whole.memory);
  }
  add(layout.empty() ? "whole GPU" : "-", family.memory - next);
  return line + '\n';
}

// `sign` picks the slices added or those removed.
std::map<std::string, std::int64_t> changed(const MigGroup& group, int sign) {
  std::map<std::string, std::int64_t> counts;
  for (const auto& [name, change] : group.changes) {
    if (change * sign > 0) counts[name] = change * sign;
  }
  return counts;
}

std::map<std::string, std::int64_t> changed_in_all(const std::vector<MigGroup>& groups, int sign) {
  std::map<std::string, std::int64_t> totals;
  for (const MigGroup& group : groups) {
    for (const auto& [name, count] : changed(group, sign))
      totals[name] += count * std::ssize(group.hosts) * std::ssize(group.gpus);
  }
  return totals;
}

template <class Counts>
std::string counts_text(const Counts& counts) {
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts)
    parts.push_back(fmt::format("{} x {}", format_count(static_cast<std::uint64_t>(count)), name));
  return parts.empty() ? "none" : prose_list(parts, "and");
}

}  // namespace

Json layout_json(const MigFamily& family, const MigLayout& layout) {
  Json json = Json::array();
  for (const MigInstance& instance : layout) {
    const MigProfile& profile = family.profiles[instance.profile];
    json.push_back({{"profile", profile.name},
                    {"start", instance.start},
                    {"compute_slices", profile.compute},
                    {"memory_slices", profile.memory}});
    if (profile.within) json.back()["gpu_instance"] = family.gpu_instance(profile).name;
  }
  return json;
}

std::string mig_text(const MigPlan& plan, const std::vector<MigGroup>& groups, bool changes) {
  std::string text;
  for (const MigGroup& group : groups) {
    if (changes && group.changes.empty()) continue;
    text +=
        fmt::format("Host{} {}, GPU{} {}\n", group.hosts.size() > 1 ? "s" : "", format_indices(group.hosts),
                    group.gpus.size() > 1 ? "s" : "", format_indices(group.gpus)) +
        draw(*plan.family, group.layout);
    if (changes)
      text += fmt::format("  On each, added: {}; removed: {}\n", counts_text(changed(group, 1)),
                          counts_text(changed(group, -1)));
    text += '\n';
  }
  if (changes)
    return text + fmt::format("In all, added: {}; removed: {}\n", counts_text(changed_in_all(groups, 1)),
                              counts_text(changed_in_all(groups, -1)));
  if (plan.sliced_gpus() == 0) return "No GPU is sliced, so jobs get whole GPUs.\n";
  return text + fmt::format("{} sliced, into {}\n", format_count(plan.sliced_gpus(), "GPU is", "GPUs are"),
                            counts_text(plan.totals()));
}

Json mig_json(const MigPlan& plan, const std::vector<MigGroup>& groups, bool changes) {
  Json json = {{"sliced_gpus", plan.sliced_gpus()}, {"slices", plan.totals()}, {"groups", Json::array()}};
  for (const MigGroup& group : groups) {
    json["groups"].push_back(
        {{"hosts", group.hosts}, {"gpus", group.gpus}, {"layout", layout_json(*plan.family, group.layout)}});
    if (changes)
      json["groups"].back().update(Json{{"added", changed(group, 1)}, {"removed", changed(group, -1)}});
  }
  if (changes)
    json.update(Json{{"added", changed_in_all(groups, 1)}, {"removed", changed_in_all(groups, -1)}});
  return json;
}

std::string full_layouts_text(const MigFamily& family) {
  const std::vector<MigLayout> layouts = full_layouts(family);
  std::string text =
      fmt::format("The {} has {} with no room left:\n", family.name, format_count(layouts.size(), "layout"));
  for (const MigLayout& layout : layouts) text += draw(family, layout);
  return text;
}

Json full_layouts_json(const MigFamily& family) {
  Json json = Json::array();
  for (const MigLayout& layout : full_layouts(family)) json.push_back(layout_json(family, layout));
  return json;
}

}  // namespace closim::inline report
