#include "workloads/mig/mig_plan.hpp"

#include "base/parse_units.hpp"
#include "workloads/mig/mig_parted.hpp"

namespace closim::inline mig {
namespace {

[[noreturn]] void refuse_profile(const MigFamily& family, const Value& entry) {
  Names own;
  for (const MigProfile& profile : family.profiles) {
    if (!profile.within) own.push_back(profile.name);
  }
  Names others;
  for (const MigFamily& other : mig_families()) {
    if (other.find_profile(entry.key)) others.push_back(other.name);
  }
  throw InputError(
      entry.key_where,
      fmt::format(
          "the {} has no profile {}; use {}, or a compute instance such as {}{}", family.name,
          quote(entry.key), prose_list(own), family.profiles.back().name,
          others.empty()
              ? ""
              : fmt::format(". If your GPU is the {}, give its figures and that 'mig' under fabric.host.gpu",
                            prose_list(others))));
}

}  // namespace

std::map<std::string, std::uint32_t> MigPlan::counts(const MigLayout& layout) const {
  std::map<std::string, std::uint32_t> counts;
  for (const MigInstance& instance : layout) ++counts[family->profiles[instance.profile].name];
  return counts;
}

std::map<std::string, std::uint32_t> MigPlan::totals() const {
  std::map<std::string, std::uint32_t> totals;
  for (std::size_t i = 1; i < layouts.size(); ++i) {
    const auto gpus = static_cast<std::uint32_t>(std::ranges::count(layout_of, i));
    for (const auto& [name, count] : counts(layouts[i])) {
      if (gpus > 0) totals[name] += gpus * count;
    }
  }
  return totals;
}

std::uint32_t MigPlan::sliced_gpus() const {
  return size32(layout_of) - static_cast<std::uint32_t>(std::ranges::count(layout_of, 0));
}

void MigPlan::assign(std::span<const std::uint32_t> hosts, std::span<const std::uint32_t> gpus,
                     const MigLayout& layout) {
  const auto index = static_cast<std::uint16_t>(std::ranges::find(layouts, layout) - layouts.begin());
  if (index == layouts.size()) layouts.push_back(layout);
  for (const std::uint32_t host : hosts) {
    for (const std::uint32_t gpu : gpus) layout_of[GpuId{host * gpus_per_host + gpu}] = index;
  }
}

const Schema& mig_schema() {
  static const Schema schema{
      .name = "mig",
      .keys = {
          {"hosts", Type::indices, "all",
           "The hosts whose GPUs are sliced, counting from 0: all, one, a list, or ranges such as 0-3,8."},
          {"gpus", Type::indices, "all",
           "The GPUs to slice in each host, counting from 0: all, one, a list, or ranges such as 4-7."},
          {"slices", Type::counts, "{}",
           "How many slices of each MIG profile (size) a GPU gets, such as {1g.10gb: 2, 3g.40gb: 1}. With no "
           "slices, the GPU stays whole."},
          {"file", Type::path, "",
           "A configuration file of NVIDIA's mig-parted tool, in place of gpus and slices."},
          {"config", Type::text, "",
           "The name of the entry to use under mig-configs in the mig-parted file, if it has several."},
      }};
  return schema;
}

MigLayout read_slices(const MigFamily& family, const Value& slices) {
  std::vector<std::uint32_t> counts(family.profiles.size());
  for (const Value& entry : slices.children) {
    const auto index = family.find_profile(entry.key);
    if (!index) refuse_profile(family, entry);
    counts[*index] +=
        static_cast<std::uint32_t>(std::min<std::uint64_t>(parse_count(entry.text, entry.where), 1'000'000));
  }
  return place_slices(family, counts, slices.where);
}

MigPlan read_mig(std::vector<Section> entries, const HostSpec& host, std::uint32_t hosts) {
  MigPlan plan{mig_family(host.gpu), host.gpus};
  if (!entries.empty()) plan.layout_of.resize(std::size_t{hosts} * host.gpus);
  for (Section& entry : entries) {
    const MigFamily& family = require_mig_family(host.gpu, entry.where());
    const std::vector<std::uint32_t> chosen = entry.indices("hosts", hosts);
    if (!entry.has("file")) {
      if (entry.has("config")) entry.fail("config", "only a mig-parted file has configs; add 'file'");
      plan.assign(chosen, entry.indices("gpus", host.gpus), read_slices(family, entry.counts("slices")));
      continue;
    }
    if (entry.has("gpus") || entry.has("slices"))
      entry.fail("file", "the file gives the GPUs and their slices; remove 'gpus' and 'slices'");
    plan.files.push_back(entry.path("file"));
    for (const PartedEntry& part : read_mig_parted(entry, family, host.gpus))
      plan.assign(chosen, part.gpus, part.layout);
  }
  return plan;
}

GpuPools cut_slices(const MigPlan& plan, Fabric& fabric) {
  GpuPools pools;
  std::vector<GpuId>& whole = pools[""];
  for (const GpuId gpu : fabric.gpus().ids()) {
    if (plan.layout(gpu).empty()) whole.push_back(gpu);
    for (const MigInstance& instance : plan.layout(gpu))
      pools[plan.family->profiles[instance.profile].name].push_back(fabric.add_slice(gpu));
  }
  return pools;
}

}  // namespace closim::inline mig
