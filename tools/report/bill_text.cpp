#include "tools/report/bill_text.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "tools/report/table.hpp"

namespace closim {
Cells bill_cells(const Bill& bill) {
  Cells cells = {{"Network", "Part", "", "Count", "Cost", "Power"}};
  for (const BillLine& line : bill.lines)
    cells.push_back({line.network, line.kind, line.item, format_count(line.count), format_dollars(line.usd),
                     line.watts > 0 ? format_power(line.watts) : ""});
  return cells;
}

std::string bill_text(const FabricSummary& fabric, bool itemized) {
  const Bill& bill = fabric.bill;
  std::string text =
      fmt::format("Network cost: {} at indicative prices, and {}; {} and {} for each GPU\n",
                  format_dollars(bill.usd()), format_power(bill.watts()),
                  format_dollars(bill.usd() / fabric.gpus), format_power(bill.watts() / fabric.gpus));
  if (!itemized) return text + '\n';
  return text + Table("lllrrr", bill_cells(bill)).text() +
         fmt::format(
             "\nFloor: {} of hosts and {} of network, in {} and {}\n  The hosts draw {}, and the longest "
             "cable is {} m\n\n",
             format_count(fabric.racks, "rack"), format_count(bill.network_racks),
             format_count(fabric.rows, "row"), format_count(fabric.halls, "hall"),
             format_power(fabric.host_power_w), format_count(bill.longest_cable_m));
}

std::string explanation_text(const std::vector<ExplainedStep>& steps) {
  std::string text;
  for (std::size_t i = 0; i < steps.size(); ++i)
    text += fmt::format("{}. {}\n{}\n", i + 1, steps[i].title, wrap(steps[i].text, "   "));
  return text;
}

}  // namespace closim
