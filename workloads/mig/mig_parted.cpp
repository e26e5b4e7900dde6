#include "workloads/mig/mig_parted.hpp"

#include "base/line_scanner.hpp"
#include "base/parse_units.hpp"
#include "workloads/mig/mig_groups.hpp"

namespace closim::inline mig {
namespace {

const Schema parted_entry_schema{.name = "a mig-parted entry",
                                 .keys = {
                                     {"devices", Type::indices, "", "It is all, or a list of GPUs."},
                                     {"mig-enabled", Type::flag, "", "It is true or false."},
                                     {"mig-devices", Type::counts, "", "It maps profiles to their counts."},
                                     {"device-filter", Type::text, "", ""},
                                 }};

void add_configs(Value& file, std::vector<Value*>& all) {
  for (const Value& child : file.children) {
    if (child.key != "version" && child.key != "mig-configs")
      throw InputError(
          child.key_where,
          fmt::format("unknown key {}; remove it, as a mig-parted file has only version and mig-configs",
                      quote(child.key)));
  }
  const Value* const version = file.find("version");
  if (version == nullptr || version->text != "v1")
    throw InputError(version != nullptr ? version->where : file.where,
                     "a mig-parted file needs 'version: v1'; write that");
  Value* const configs = file.find("mig-configs");
  if (configs == nullptr || configs->kind != Value::Kind::mapping || configs->children.empty())
    throw InputError(
        file.where,
        "there are no mig-configs here; add one, such as 'off: [{devices: all, mig-enabled: false}]'");
  for (Value& config : configs->children) all.push_back(&config);
}

// A filter is a PCI ID, perhaps with that of the board after a colon.
struct DeviceFilter {
  PciId device;
  std::string board;
};

std::vector<DeviceFilter> read_filters(Section& part) {
  std::vector<DeviceFilter> filters;
  if (!part.has("device-filter") || part.raw("device-filter").kind == Value::Kind::empty) return filters;
  const std::string text = part.joined_text("device-filter", ',');
  for (const std::string_view item : text.empty() ? Names() : split(text, ',')) {
    LineScanner in(item, {});
    const auto id =
        in.next_line() ? in.take_number(lowercase(in.rest()).starts_with("0x") ? 16 : 10) : std::nullopt;
    if (!id || *id > std::numeric_limits<PciId>::max() || (!in.take(":") && !in.rest().empty()))
      part.fail("device-filter",
                fmt::format("{} is no PCI ID; write the device and then the vendor, as in 0x233010DE",
                            quote(item)));
    filters.push_back({static_cast<PciId>(*id), lowercase(in.rest())});
  }
  return filters;
}

std::vector<PartedEntry> entries_for(Value& config, PciId device, const MigFamily& family,
                                     std::uint32_t gpus) {
  std::vector<PartedEntry> parts;
  std::optional<std::string> board;
  for (Value& item : config.children) {
    Section part(item, parted_entry_schema, {});
    const std::vector<DeviceFilter> filters = read_filters(part);
    const auto filter = std::ranges::find(filters, device, &DeviceFilter::device);
    if (!filters.empty() && filter == filters.end()) continue;
    if (!filters.empty() && !filter->board.empty()) {
      if (board.value_or(filter->board) != filter->board)
        part.fail("device-filter",
                  "closim cannot tell one GPU's boards apart; keep only the entries of your board");
      board = filter->board;
    }
    const bool enabled = part.flag("mig-enabled");
    if (!enabled && part.has("mig-devices") && !part.counts("mig-devices").children.empty())
      part.fail("mig-devices", "MIG is off for these GPUs; remove the profiles, or set mig-enabled");
    parts.push_back({part.indices("devices", gpus),
                     enabled ? read_slices(family, part.counts("mig-devices")) : MigLayout()});
  }
  return parts;
}

// A variant of the GPU, such as its PCIe card, counts only if no entry is for the GPU itself.
std::vector<PartedEntry> read_config(Value& config, const MigFamily& family, std::uint32_t gpus) {
  if (config.kind != Value::Kind::list || config.children.empty())
    throw InputError(config.where, "a config is a list of entries; start each with '- devices:'");
  std::vector<PartedEntry> parts;
  for (const PciId device : family.device_ids) {
    if (parts.empty()) parts = entries_for(config, device, family, gpus);
  }
  return parts;
}

// Those that this GPU can take, or all if it can take none.
Names usable_configs(const std::vector<Value*>& configs, const MigFamily& family, std::uint32_t gpus) {
  Names usable;
  Names all;
  for (Value* const config : configs) {
    all.push_back(config->key);
    Problems().attempt([&] {
      if (!read_config(*config, family, gpus).empty()) usable.push_back(config->key);
    });
  }
  return usable.empty() ? all : usable;
}

}  // namespace

std::vector<PartedEntry> read_mig_parted(Section& entry, const MigFamily& family, std::uint32_t gpus) {
  const std::filesystem::path path = entry.path("file");
  std::vector<Value> files =
      find_parted_files(read_text_file(path, entry.where("file"), largest_document), path.string());
  std::vector<Value*> configs;
  for (Value& file : files) add_configs(file, configs);
  const auto usable = [&] { return usable_configs(configs, family, gpus); };
  if (!entry.has("config") && configs.size() > 1)
    entry.fail("file",
               fmt::format("the file has several configs; add 'config' with {}", prose_list(usable())));
  const std::string name = entry.has("config") ? entry.text("config") : configs.front()->key;
  std::vector<Value*> named;
  std::ranges::copy_if(configs, std::back_inserter(named),
                       [&](const Value* config) { return config->key == name; });
  if (named.empty())
    entry.fail("config", fmt::format("the file has no config {}; {}", quote(name), suggest(name, usable())));
  std::vector<PartedEntry> parts = read_config(*named.front(), family, gpus);
  // The operator's default and a user's copy of it may both be in a cluster's list.
  for (Value* const other : named) {
    if (read_config(*other, family, gpus) != parts)
      throw InputError(
          other->key_where,
          fmt::format("config {} is also on line {}, with other slices; remove or rename one of them",
                      quote(name), named.front()->key_where.line));
  }
  if (parts.empty())
    throw InputError(
        named.front()->where,
        fmt::format("no entry's device-filter includes the {} (0x{:08X}); add that to a filter, or choose a "
                    "config or a GPU that fits",
                    family.name, family.device_ids.front()));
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

}  // namespace closim::inline mig
