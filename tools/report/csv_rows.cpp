// The rows of --flows and --links.
#include "tools/report/run_files.hpp"

#include "base/csv.hpp"
#include "base/format.hpp"

namespace closim::inline report {

std::string csv_row(const FlowRecord& flow) {
  std::string row = fmt::format("{},{},{},{},{},{},", csv_text(flow.job_name), flow.source, flow.destination,
                                flow.edge.bytes.value, format_seconds_exactly(flow.start),
                                format_seconds_exactly(flow.finish));
  for (const LinkId link : flow.links) {
    if (row.back() != ',') row += ' ';
    row += std::to_string(link.value);
  }
  return row + '\n';
}

std::string csv_row(const LinkLoad& link) {
  return fmt::format("{},{},{},{},{:.15g},{}\n", link.link.value, csv_text(link.from), csv_text(link.to),
                     link.speed.gbps(), link.bytes, link.utilization);
}

}  // namespace closim::inline report
