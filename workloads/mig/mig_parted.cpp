#include "workloads/mig/mig_parted.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/input_file.hpp"
#include "base/parse_units.hpp"
#include "workloads/mig/mig_groups.hpp"

namespace closim {
namespace {

const Schema& parted_entry_schema() {
  static const Schema schema{.name = "a mig-parted entry",
                             .keys = {
                                 {"devices", Type::indices, "", "It is all, or a list of GPUs."},
                                 {"mig-enabled", Type::flag, "", "It is true or false."},
                                 {"mig-devices", Type::counts, "", "It maps profiles to their counts."},
                                 {"device-filter", Type::text, "", ""},
                             }};
  return schema;
}

Value& choose_config(Value& file, Section& entry) {
  for (const Value& child : file.children) {
    if (child.key != "version" && child.key != "mig-configs")
      throw InputError(
          child.key_where,
          fmt::format("unknown key {}; a mig-parted file has version and mig-configs", quote(child.key)));
  }
  const Value* const version = file.find("version");
  if (version == nullptr || version->text != "v1")
    throw InputError(version != nullptr ? version->where : file.where,
                     "a mig-parted file needs 'version: v1'; write that");
  Value* const configs = file.find("mig-configs");
  if (configs == nullptr || configs->kind != Value::Kind::mapping || configs->children.empty())
    throw InputError(file.where, "the file has no mig-configs; add one");
  Names names;
  for (const Value& config : configs->children) names.push_back(config.key);
  if (!entry.has("config") && names.size() > 1)
    entry.fail("file", fmt::format("the file has several configs; add 'config' with {}", prose_list(names)));
  Value* const config =
      entry.has("config") ? configs->find(entry.text("config")) : &configs->children.front();
  if (config == nullptr)
    entry.fail("config", fmt::format("the file has no config {}; {}", quote(entry.text("config")),
                                     suggest(entry.text("config"), names)));
  if (config->kind != Value::Kind::list || config->children.empty())
    throw InputError(config->where, "a config is a list of entries; start each with '- devices:'");
  return *config;
}

bool passes_filter(Section& part, const MigFamily& family) {
  if (!part.has("device-filter")) return true;
  const std::string filter = part.joined_text("device-filter", ',');
  return std::ranges::any_of(
      split(filter, ','), [&](std::string_view id) { return find_name(id, family.device_ids).has_value(); });
}

}  // namespace

std::vector<PartedEntry> read_mig_parted(Section& entry, const MigFamily& family, std::uint32_t gpus) {
  const std::filesystem::path path = entry.path("file");
  Value file = parse_yaml(read_text_file(path, entry.where("file"), largest_document), path.string());
  Value& config = choose_config(file, entry);
  std::vector<PartedEntry> parts;
  for (Value& item : config.children) {
    Section part(item, parted_entry_schema(), {});
    if (!passes_filter(part, family)) continue;
    const bool enabled = part.flag("mig-enabled");
    if (!enabled && part.has("mig-devices") && !part.counts("mig-devices").children.empty())
      part.fail("mig-devices", "MIG is off for these GPUs; remove the profiles, or set mig-enabled");
    parts.push_back({part.indices("devices", gpus),
                     enabled ? read_slices(family, part.counts("mig-devices")) : MigLayout()});
  }
  if (parts.empty())
    throw InputError(
        config.where,
        fmt::format("no entry's device-filter includes the {} ({}); choose another config, or the right GPU",
                    family.name, family.device_ids[0]));
  return parts;
}

std::string write_mig_parted(const MigPlan& plan) {
  std::string text = "version: v1\nmig-configs:\n";
  const std::vector<MigGroup> groups = group_gpus(plan, plan);
  if (groups.empty()) return text + "  all-disabled:\n    - devices: all\n      mig-enabled: false\n";
  const MigGroup* previous = nullptr;
  for (const MigGroup& group : groups) {
    if (previous == nullptr || previous->hosts != group.hosts)
      text += fmt::format("  # For hosts {}.\n  like-host{}:\n", format_indices(group.hosts),
                          group.hosts.front());
    previous = &group;
    text += fmt::format(
        "    - devices: {}\n      mig-enabled: {}\n",
        group.gpus.size() == plan.gpus_per_host ? "all" : fmt::format("[{}]", fmt::join(group.gpus, ", ")),
        !group.layout.empty());
    if (!group.layout.empty()) text += "      mig-devices:\n";
    for (const auto& [name, count] : plan.counts(group.layout))
      text += fmt::format("        \"{}\": {}\n", name, count);
  }
  return text;
}

}  // namespace closim
