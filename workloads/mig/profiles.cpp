#include "workloads/mig/profiles.hpp"

#include "base/ids.hpp"

namespace closim::inline mig {
namespace {

// Adds the profile under each suffix. +me has media engines, +me.all takes them all, -me has none, and +gfx
// adds graphics.
void add_variants(MigFamily& family, const MigProfile& plain, const Names& suffixes) {
  CLOSIM_ASSERT(plain.starts.back() + plain.memory <= family.memory);
  for (const std::string_view suffix : suffixes) {
    MigProfile& profile = family.profiles.emplace_back(plain);
    profile.name += suffix;
    if (profile.has_media_engines()) profile.most = 1;
  }
}

// By profile: 1g, 1g with double memory, 2g, 3g, 4g and 7g.
using PerProfile = std::array<std::uint32_t, 6>;

MigFamily seven_slices(std::string_view name, std::uint32_t multiprocessors, std::vector<PciId> device_ids,
                       const PerProfile& gigabytes, const PerProfile& each) {
  MigFamily family{name, 7, 8, multiprocessors, std::move(device_ids)};
  std::vector<MigProfile> sizes = {{"", 1, 1, 7, {0, 1, 2, 3, 4, 5, 6}, 0},
                                   {"", 1, 2, 4, {0, 2, 4, 6}, 0},
                                   {"", 2, 2, 3, {0, 2, 4}, 0},
                                   {"", 3, 4, 2, {0, 4}, 0},
                                   {"", 4, 4, 1, {0}, 0},
                                   {"", 7, 8, 1, {0}, 0}};
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    sizes[i].name = fmt::format("{}g.{}gb", sizes[i].compute, gigabytes.at(i));
    sizes[i].multiprocessors = each.at(i);
    add_variants(family, sizes[i], i == 0 ? Names{"", "+me"} : Names{""});
  }
  return family;
}

MigFamily a30() {
  MigFamily family{"a30", 4, 4, 56, {0x20B710DE}};
  add_variants(family, {"1g.6gb", 1, 1, 4, {0, 1, 2, 3}, 14}, {"", "+me"});
  add_variants(family, {"2g.12gb", 2, 2, 2, {0, 2}, 28}, {"", "+me"});
  add_variants(family, {"4g.24gb", 4, 4, 1, {0}, 56}, {""});
  return family;
}

MigFamily rtx_pro_6000() {
  MigFamily family{"rtx-pro-6000", 4, 4, 188, {0x2BB510DE}};
  add_variants(family, {"1g.24gb", 1, 1, 4, {0, 1, 2, 3}, 46}, {"", "+me", "+me.all", "-me", "+gfx"});
  add_variants(family, {"2g.48gb", 2, 2, 2, {0, 2}, 94}, {"", "+me.all", "-me", "+gfx"});
  add_variants(family, {"4g.96gb", 4, 4, 1, {0}, 188}, {"", "+gfx"});
  return family;
}

// The sizes are those of mig-parted's list of known configs: up to half of the GPU instance, rounded up.
void add_compute_instances(MigFamily& family) {
  const std::uint32_t gpu_instances = size32(family.profiles);
  for (std::uint32_t index = 0; index < gpu_instances; ++index) {
    const MigProfile whole = family.profiles[index];
    for (std::uint32_t slices = 1; slices < whole.compute && slices <= (whole.compute + 1) / 2; ++slices) {
      family.profiles.push_back({fmt::format("{}c.{}", slices, whole.name), slices, whole.memory,
                                 whole.most * (whole.compute / slices), whole.starts,
                                 whole.multiprocessors * slices / whole.compute, index});
    }
  }
}

std::vector<MigFamily> make_families() {
  constexpr PerProfile ampere = {14, 14, 28, 42, 56, 98};
  constexpr PerProfile hopper = {16, 26, 32, 60, 64, 132};
  constexpr PerProfile grace_blackwell = {18, 32, 38, 72, 76, 152};
  std::vector<MigFamily> table = {
      seven_slices("a100-40gb", 108, {0x20B010DE, 0x20B110DE, 0x20F110DE, 0x20F610DE},
                   {5, 10, 10, 20, 20, 40}, ampere),
      seven_slices("a100-80gb", 108, {0x20B210DE, 0x20B510DE, 0x20F310DE, 0x20F510DE},
                   {10, 20, 20, 40, 40, 80}, ampere),
      seven_slices("h100-80gb", 132, {0x233010DE, 0x233110DE}, {10, 20, 20, 40, 40, 80}, hopper),
      seven_slices("h800", 132, {0x232410DE, 0x232210DE, 0x233010DE}, {10, 20, 20, 40, 40, 80}, hopper),
      seven_slices("h100-94gb", 132, {0x232110DE, 0x233A10DE}, {12, 24, 24, 47, 47, 94}, hopper),
      seven_slices("h100-96gb", 132, {0x233D10DE, 0x234210DE}, {12, 24, 24, 48, 48, 96}, hopper),
      seven_slices("h200", 132, {0x233510DE, 0x233B10DE}, {18, 35, 35, 71, 71, 141}, hopper),
      seven_slices("gh200-144gb", 132, {0x234810DE}, {18, 36, 36, 72, 72, 144}, hopper),
      seven_slices("b200", 148, {0x290110DE}, {23, 45, 45, 90, 90, 180}, {16, 30, 36, 72, 72, 148}),
      seven_slices("b300", 148, {0x318210DE}, {34, 67, 67, 135, 135, 269}, {18, 30, 36, 72, 72, 148}),
      seven_slices("gb200", 152, {0x294110DE}, {23, 47, 47, 93, 93, 186}, grace_blackwell),
      seven_slices("gb200-189gb", 152, {0x294110DE}, {24, 47, 47, 95, 95, 189}, grace_blackwell),
      seven_slices("gb300", 152, {0x31C210DE}, {35, 70, 70, 139, 139, 278}, grace_blackwell),
      a30(),
      rtx_pro_6000(),
  };
  for (MigFamily& family : table) add_compute_instances(family);
  return table;
}

}  // namespace

std::optional<std::size_t> MigFamily::find_profile(std::string_view wanted) const {
  if (wanted.size() > 3 && wanted.substr(1, 2) == "c." && wanted[0] == wanted[3]) wanted.remove_prefix(3);
  return find_name(wanted, names_of(profiles));
}

// The compute instances of a GPU instance are taken to use its memory in proportion to their slices.
GpuSpec MigFamily::share_of(GpuSpec gpu, const MigProfile& profile) const {
  const double share = profile.multiprocessors / multiprocessors;
  gpu.bf16_flops *= share;
  gpu.fp8_flops *= share;
  gpu.fp4_flops *= share;
  const std::uint32_t parts = profile.memory * profile.compute;
  const std::uint32_t all_parts = memory * gpu_instance(profile).compute;
  gpu.memory = gpu.memory * parts / all_parts;
  gpu.memory_bandwidth = gpu.memory_bandwidth * parts / all_parts;
  return gpu;
}

const std::vector<MigFamily>& mig_families() {
  static const std::vector<MigFamily> table = make_families();
  return table;
}

const MigFamily* mig_family(const GpuSpec& gpu) {
  const auto found = std::ranges::find(mig_families(), gpu.mig, &MigFamily::name);
  return found == mig_families().end() ? nullptr : &*found;
}

const MigFamily& require_mig_family(const GpuSpec& gpu, const Location& where) {
  const MigFamily* const family = mig_family(gpu);
  if (family == nullptr)
    throw InputError(
        where, fmt::format("the {} has no MIG; set fabric.host.gpu to one that has, such as h100, or give a "
                           "GPU of your own its profiles under fabric.host.gpu.mig",
                           gpu.name));
  return *family;
}

}  // namespace closim::inline mig
