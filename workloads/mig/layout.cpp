#include "workloads/mig/layout.hpp"

#include "base/ids.hpp"

namespace closim::inline mig {
namespace {

std::uint32_t covered(const MigProfile& profile, std::uint32_t start) {
  return ((1U << profile.memory) - 1) << start;
}

// Places `wanted` from `next` on, around the memory slices in `used`.
bool search(const MigFamily& family, const std::vector<std::uint32_t>& wanted, std::size_t next,
            std::uint32_t used, MigLayout& layout) {
  if (next == wanted.size()) return true;
  const MigProfile& profile = family.profiles[wanted[next]];
  for (const std::uint32_t start : profile.starts) {
    if ((used & covered(profile, start)) != 0) continue;
    layout.push_back({start, wanted[next]});
    if (search(family, wanted, next + 1, used | covered(profile, start), layout)) return true;
    layout.pop_back();
  }
  return false;
}

std::vector<std::string> exceeded_limits(const MigFamily& family, const std::vector<std::uint32_t>& counts) {
  std::uint64_t compute = 0;
  std::uint64_t memory = 0;
  std::uint64_t media = 0;
  std::vector<std::string> limits;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const MigProfile& profile = family.profiles[i];
    compute += std::uint64_t{counts[i]} * profile.compute;
    memory += profile.within ? 0 : std::uint64_t{counts[i]} * profile.memory;
    media += profile.has_media_engines() && counts[i] > 0 ? 1 : 0;
    if (counts[i] > profile.most)
      limits.push_back(
          fmt::format("the count of {} ({}, and a GPU holds {})", profile.name, counts[i], profile.most));
  }
  if (media > 1) limits.emplace_back("the media engines (only one slice can have them)");
  if (memory > family.memory)
    limits.insert(limits.begin(), fmt::format("memory ({} slices of {})", memory, family.memory));
  if (compute > family.compute)
    limits.insert(limits.begin(), fmt::format("compute ({} slices of {})", compute, family.compute));
  return limits;
}

void extend(const MigFamily& family, const MigLayout& layout, std::uint32_t used, std::uint32_t compute,
            std::set<MigLayout>& seen, std::vector<MigLayout>& full) {
  if (!seen.insert(layout).second) return;
  bool has_room = false;
  for (std::uint32_t i = 0; i < size32(family.profiles); ++i) {
    const MigProfile& profile = family.profiles[i];
    if (profile.within || (i > 0 && family.profiles[i - 1].compute == profile.compute) ||
        compute + profile.compute > family.compute)
      continue;
    for (const std::uint32_t start : profile.starts) {
      if ((used & covered(profile, start)) != 0) continue;
      has_room = true;
      MigLayout larger = layout;
      larger.insert(std::ranges::upper_bound(larger, MigInstance{start, i}), {start, i});
      extend(family, larger, used | covered(profile, start), compute + profile.compute, seen, full);
    }
  }
  if (!has_room) full.push_back(layout);
}

// A GPU instance that holds compute instances.
struct SharedInstance {
  std::uint32_t profile;
  std::uint32_t free_slices;
  std::vector<std::uint32_t> members = {};
};

// Packs the compute instances into the fewest GPU instances, the largest first, and counts those in their
// place.
std::vector<SharedInstance> share_instances(const MigFamily& family, std::vector<std::uint32_t>& counts) {
  std::vector<SharedInstance> shared;
  for (std::uint32_t end = size32(counts); end > 0; --end) {
    const std::uint32_t i = end - 1;
    const MigProfile& profile = family.profiles[i];
    // A count above the most stays, and is reported.
    for (; profile.within && counts[i] > 0 && counts[i] <= profile.most; --counts[i]) {
      auto holder = std::ranges::find_if(shared, [&](const SharedInstance& each) {
        return each.profile == *profile.within && each.free_slices >= profile.compute;
      });
      if (holder == shared.end()) {
        holder = shared.insert(holder, {*profile.within, family.gpu_instance(profile).compute});
        ++counts[*profile.within];
      }
      holder->free_slices -= profile.compute;
      holder->members.push_back(i);
    }
  }
  return shared;
}

}  // namespace

MigLayout place_slices(const MigFamily& family, std::vector<std::uint32_t> counts, const Location& where) {
  CLOSIM_ASSERT(counts.size() == family.profiles.size());
  const std::vector<SharedInstance> shared = share_instances(family, counts);
  if (const std::vector<std::string> limits = exceeded_limits(family, counts); !limits.empty())
    throw InputError(
        where, fmt::format("these slices exceed {}{}; take fewer or smaller ones", prose_list(limits, "and"),
                           shared.empty() ? "" : ", as compute instances take whole GPU instances"));
  std::vector<std::uint32_t> wanted;  // the largest first
  for (std::uint32_t i = 0; i < size32(counts); ++i) wanted.insert(wanted.begin(), counts[i], i);
  MigLayout layout;
  if (!search(family, wanted, 0, 0, layout))
    throw InputError(where,
                     "these slices have no legal placement, as each may start only at certain places; "
                     "'closim mig SCENARIO --layouts' shows what fits");
  for (const SharedInstance& instance : shared) {
    const auto whole = std::ranges::find(layout, instance.profile, &MigInstance::profile);
    CLOSIM_ASSERT(whole != layout.end());
    const std::uint32_t start = whole->start;
    layout.erase(whole);
    for (const std::uint32_t member : instance.members) layout.push_back({start, member});
  }
  std::ranges::sort(layout);
  return layout;
}

std::vector<MigLayout> full_layouts(const MigFamily& family) {
  std::set<MigLayout> seen;
  std::vector<MigLayout> full;
  extend(family, {}, 0, 0, seen, full);
  std::ranges::sort(full, std::greater<>());
  return full;
}

}  // namespace closim::inline mig
