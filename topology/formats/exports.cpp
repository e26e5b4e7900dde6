#include "topology/formats/exports.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "base/format.hpp"
#include "topology/formats/frr.hpp"
#include "topology/formats/graphs.hpp"
#include "topology/formats/ibnetdiscover_writer.hpp"
#include "topology/formats/parts_lists.hpp"
#include "topology/formats/peer_topologies.hpp"
#include "topology/formats/slurm.hpp"
#include "topology/import/link_speeds.hpp"

namespace closim::inline formats {
namespace {

void export_ibnetdiscover(const ExportInput& input, const TextSink& write) {
  const Fabric& fabric = input.topology.fabric;
  std::set<BitRate> speeds;
  for (const LinkId link : fabric.links()) {
    if (!fabric.is_nvlink(link)) speeds.insert(fabric.type(link).speed);
  }
  for (const BitRate speed : speeds) {
    if (parse_link_speed(link_speed_name(speed)) == speed) continue;
    input.warnings.add("export-link-speed", fmt::format("InfiniBand has no link of {}, so the file says {}.",
                                                        format_rate(speed.real()), link_speed_name(speed)));
  }
  write_ibnetdiscover(fabric, discover_subnets(fabric, {}, input.routing.manager.lmc), write);
}

}  // namespace

std::span<const ExportFormat> export_formats() {
  static constexpr std::array<ExportFormat, 11> formats = {{
      {"ibnetdiscover", export_ibnetdiscover},
      {"graphml", write_graphml},
      {"dot", write_dot},
      {"cables", write_cables},
      {"bom", write_bom},
      {"slurm", write_slurm},
      {"slurm-tree", write_slurm_tree},
      {"slurm-block", write_slurm_blocks},
      {"frr", write_frr, true},
      {"htsim", write_htsim},
      {"simai", write_simai},
  }};
  return formats;
}

}  // namespace closim::inline formats
