// What a scenario is, and how several differ, for a reader who lacks their files.
#include "base/format.hpp"
#include "sim/study/plain_words.hpp"
#include "tools/report/result_report.hpp"
#include "tools/report/study_reports.hpp"

namespace closim::inline report {
namespace {

constexpr std::size_t most_jobs_named = 3;
constexpr std::size_t most_differences = 12;

// A part from the catalog goes by its name.
std::string value_text(const Json& value) {
  if (value.is_object() && value.contains("base")) return value_text(value["base"]);
  if (value.is_null()) return {};
  if (value.is_string()) return value.get<std::string>();
  if (value.is_object() || std::ranges::any_of(value, [](const Json& item) { return item.is_structured(); }))
    return value.is_array() ? format_count(value.size(), "item") : "its own";
  return json_text(value, -1);
}

std::string job_summary(const Json& job) {
  for (const auto& [kind, keys] : job.items()) {
    for (const std::string key : {"model", "op", "pattern"}) {
      if (keys.is_object() && keys.contains(key)) return fmt::format("{} ({})", kind, value_text(keys[key]));
    }
  }
  return job.is_object() && !job.empty() ? job.begin().key() : "";
}

// `values` has each scenario's value of the key. A part's figures follow from its name, so only that is
// listed if it differs.
void add_differences(const std::vector<const Json*>& values, const std::string& key, Cells& cells) {
  const auto all = [&](const auto& holds) {
    return std::ranges::all_of(values, [&](const Json* value) { return holds(*value); });
  };
  const Json& first = *values[0];
  if (all([&](const Json& value) { return value == first; })) return;
  const bool alike = all([&](const Json& value) {
    return value.is_object() ? first.is_object() && field_at(value, "base") == field_at(first, "base")
                             : key == "jobs" && value.size() == first.size();
  });
  if (!alike) {
    std::vector<std::string>& row = cells.emplace_back(1, plain_key(key));
    for (const Json* const value : values)
      row.push_back(value->is_null() ? "not set" : shortened(value_text(*value)));
    return;
  }
  std::vector<std::string> steps;
  for (const Json* const value : values) {
    for (const auto& item : value->items()) {
      if (item.key() != "name" && std::ranges::count(steps, item.key()) == 0) steps.push_back(item.key());
    }
  }
  for (const std::string& step : steps) {
    std::vector<const Json*> inner;
    inner.reserve(values.size());
    for (const Json* const value : values) inner.push_back(&field_at(*value, step));
    add_differences(inner, fmt::format("{}{}{}", key, key.empty() ? "" : ".", step), cells);
  }
}

}  // namespace

std::string scenario_summary(const Json& scenario) {
  std::vector<std::string> parts;
  for (const std::string key :
       {"fabric.gpus", "fabric.hosts", "fabric.racks", "fabric.pods", "fabric.host", "fabric.switch",
        "fabric.oversubscription", "network.transport", "network.routing"}) {
    const std::string value = value_text(field_at(scenario, key));
    if (!value.empty()) parts.push_back(plain_setting(key, value));
  }
  std::vector<std::string> jobs;
  for (const Json& job : field_at(scenario, "jobs")) jobs.push_back(job_summary(job));
  if (const std::size_t count = jobs.size(); count > most_jobs_named) {
    jobs.resize(most_jobs_named);
    jobs.push_back(format_count(count - most_jobs_named) + " more");
  }
  if (!jobs.empty()) parts.push_back("running " + prose_list(jobs, "and"));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string hardware_summary(const Json& scenario) {
  std::vector<std::string> parts;
  for (const auto& [key, noun] : {std::pair("fabric.host.base", "hosts"),
                                  {"fabric.host.gpu.base", "GPUs"},
                                  {"fabric.switch.base", "switches"}}) {
    const std::string name = value_text(field_at(scenario, key));
    if (!name.empty()) parts.push_back(fmt::format("{} {}", name, noun));
  }
  return parts.empty() ? "" : "It has " + prose_list(parts, "and");
}

Cells difference_cells(const Comparison& comparison) {
  Cells cells = {{""}};
  std::vector<const Json*> scenarios;
  for (const ComparedResult& result : comparison.results) {
    cells[0].push_back(result.name);
    scenarios.push_back(&field_at(*result.json, "scenario"));
  }
  add_differences(scenarios, "", cells);
  if (const std::size_t rows = cells.size() - 1; rows > most_differences) {
    cells.resize(most_differences + 1);
    cells.push_back({fmt::format("and {} more", rows - most_differences)});
  }
  return cells.size() > 1 ? cells : Cells();
}

}  // namespace closim::inline report
