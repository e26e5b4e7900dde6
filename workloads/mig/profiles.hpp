// The profiles of Multi-Instance GPU (MIG), which splits a GPU into isolated instances: 3g.40gb has 3 compute
// slices and 40 GB. From NVIDIA's go-nvml and gpu-operator, and the `nvidia-smi mig` listings of its MIG user
// guide; docs/reference/jobs.md says which figures are unconfirmed.
#pragma once

#include "topology/fabric/hardware.hpp"

namespace closim::inline mig {

// A GPU instance, or a compute instance such as 1c.3g.40gb, which has one of a 3g.40gb's compute slices and
// shares its memory.
struct MigProfile {
  std::string name;
  std::uint32_t compute;  // slices
  std::uint32_t memory;
  std::uint32_t most;                 // on one GPU
  std::vector<std::uint32_t> starts;  // the memory slices that it may begin at
  double multiprocessors;
  std::optional<std::uint32_t> within = {};  // of a compute instance: its GPU instance's profile

  [[nodiscard]] bool has_media_engines() const { return name.find("+me") != std::string::npos; }
};

// A PCI device and vendor, such as 0x233010DE.
using PciId = std::uint32_t;

struct MigFamily {
  std::string_view name;
  std::uint32_t compute;
  std::uint32_t memory;
  std::uint32_t multiprocessors;          // with MIG off
  std::vector<PciId> device_ids;          // the catalog's part, and then its variants
  std::vector<MigProfile> profiles = {};  // GPU instances from the smallest, and then compute instances

  [[nodiscard]] const MigProfile& gpu_instance(const MigProfile& profile) const {
    return profile.within ? profiles[*profile.within] : profile;
  }
  // As in mig-parted, 3c.3g.40gb is another name for 3g.40gb.
  [[nodiscard]] std::optional<std::size_t> find_profile(std::string_view wanted) const;
  // The GPU that one instance amounts to: its share of the multiprocessors, memory and memory bandwidth.
  [[nodiscard]] GpuSpec share_of(GpuSpec gpu, const MigProfile& profile) const;
};

const std::vector<MigFamily>& mig_families();

// Null if the GPU has no MIG.
const MigFamily* mig_family(const GpuSpec& gpu);
// Throws an InputError at `where` if it has none.
const MigFamily& require_mig_family(const GpuSpec& gpu, const Location& where);

}  // namespace closim::inline mig
