#include "tools/pages/flow_details.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "sim/views/views.hpp"
#include "topology/formats/export_input.hpp"

namespace closim::inline pages {

std::string flow_name(const Fabric& fabric, const IndexedFlow& flow) {
  return gpu_name(fabric, flow.edge.source) + " > " + gpu_name(fabric, flow.edge.destination);
}

Report flows_report(const Result& result, const FlowIndex& index, std::span<const PairFlowId> flows) {
  constexpr std::size_t most_listed = 30;
  Table table("lr", {{"Flow", "Bytes"}});
  for (const PairFlowId id : flows.first(std::min(flows.size(), most_listed))) {
    const IndexedFlow& flow = index.flows()[id];
    table.add({flow_name(result.views->cluster.fabric(), flow), format_bytes(flow.edge.bytes.real())},
              {fmt::format("flow:{}", id.value)});
  }
  const bool sprayed = !flows.empty() && index.flows()[flows[0]].links.empty();
  return Report()
      .heading(format_count(flows.size(), "flow"))
      .line(sprayed ? "Each is sprayed, so only a part of its bytes may take this link." : "")
      .line(result.views->cluster.faults().changes().empty()
                ? ""
                : "A message that a fault moves counts only on its last path.")
      .table(table)
      .line(flows.size() > most_listed ? fmt::format("These are the {} largest.", most_listed) : "");
}

Report flow_report(const Result& result, const IndexedFlow& flow) {
  return Report()
      .line(fmt::format("Job {} sends {} in {}, from {} to {}.", result.jobs[flow.job.value].name,
                        format_bytes(flow.edge.bytes.real()), format_count(flow.messages, "message"),
                        format_time(flow.start - result.views->start),
                        format_time(flow.finish - result.views->start)))
      .line(flow.links.empty() ? "It is sprayed over all its shortest paths. This is one of them." : "");
}

}  // namespace closim::inline pages
