// NVIDIA's DGX SuperPOD, after its reference architectures at docs.nvidia.com/dgx-superpod: a Clos with a
// leaf for each rail in each scalable unit. Each pod gives one host's ports to UFM, the fabric manager.
#include "topology/builders/fabric_spec.hpp"

#include "base/format.hpp"

namespace closim::inline builders {
namespace {

// A unit fills half of a leaf on each rail.
std::uint32_t hosts_per_unit(const FabricSpec& spec) {
  return std::min(spec.hardware.radix(spec.host.nic_speed) / 2, most_level_links);
}

}  // namespace

// A pod's spines have as many links up as down, unless a ratio says otherwise. A pod with few leaves gets few
// spines, with parallel cables.
void derive_superpod_levels(FabricSpec& spec) {
  if (spec.pods == 1) return;
  const std::uint32_t half = hosts_per_unit(spec);
  const std::uint32_t rails = spec.host.ports();
  const std::uint32_t leaves = spec.pod_slots / half * rails;
  if (leaves > half && leaves % (half / rails * rails) != 0) {
    throw InputError(spec.rails_at,
                     fmt::format("a pod's spines join {0} units, and pods cannot share spines; give at "
                                 "most {0} units, or a multiple of {0}",
                                 half / rails));
  }
  Level spine{.down = std::min(leaves, half / rails * rails),
              .up_speed = spec.host.nic_speed,
              .hardware = spec.hardware};
  for (std::uint32_t parallel = 1; parallel * spine.down <= half; ++parallel) {
    if (half % parallel == 0) spine.parallel = parallel;
  }
  spine.down *= spine.parallel;
  spine.up = std::max(
      static_cast<std::uint32_t>(std::min(
          spine.down / (spec.oversubscription.size() > 1 ? spec.oversubscription[1] : 1), 2.0 * half)),
      1U);
  if (spine.down + spine.up > 2 * half)
    throw InputError(spec.ratio_at,
                     "a spine has too few ports for that many uplinks; give a ratio of 1 or more");
  const Level inner{.down = half, .up = half, .up_speed = spec.host.nic_speed, .hardware = spec.hardware};
  const Level top{.down = 2 * half, .up_speed = spec.host.nic_speed, .hardware = spec.hardware};
  spec.levels = {inner, spine, top};
  if (spec.pods * leaves / (spine.down / spine.parallel) > 2 * half)
    spec.levels.insert(spec.levels.end() - 1, inner);
}

void read_superpod(Section& fabric, FabricSpec& spec) {
  if (spec.host.per_domain > 1 || spec.host.ports() < manager_cables)
    fabric.fail("host",
                "a SuperPOD is built of hosts like dgx-h100, dgx-b200 and dgx-b300; take one of those, or "
                "'topology: clos'");
  const std::uint32_t half = hosts_per_unit(spec);
  if (half < spec.host.ports())
    fabric.fail(
        "switch",
        fmt::format(
            "a spine needs a link to each of {} rails and as many up; choose a larger or faster switch",
            spec.host.ports()));
  spec.pods = fabric.count("pods");
  spec.pod_slots = fabric.count("units") * half;
  if (std::uint64_t{spec.pods} * spec.pod_slots * spec.host.gpus > most_gpus)
    fabric.fail("pods", fmt::format("closim builds at most {} GPUs; ask for fewer pods or units",
                                    format_count(most_gpus)));
  spec.hosts = spec.pods * (spec.pod_slots - 1);
  spec.oversubscription = fabric.ratios("oversubscription");
  if (spec.oversubscription[0] != 1)
    fabric.fail("oversubscription",
                "a SuperPOD's leaves are non-blocking; write [1, r] to oversubscribe the core, or use "
                "'topology: clos'");

  spec.services = fabric.section("services").get<ServicesSpec>();
  spec.size_at = fabric.where(spec.pods > 1 ? "pods" : "units");
  spec.planes_at = spec.size_at;
  spec.rails_at = fabric.where("units");
  spec.ratio_at = fabric.where("oversubscription");
  derive_superpod_levels(spec);
}

}  // namespace closim::inline builders
