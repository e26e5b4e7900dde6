#include "tools/report/bill_text.hpp"

#include <fmt/core.h>
#include <cmath>

#include "base/format.hpp"
#include "tools/report/table.hpp"

namespace closim {
namespace {

std::string dollars(double usd) { return '$' + format_count(static_cast<std::uint64_t>(std::llround(usd))); }

std::string power(double watts) {
  return watts >= 1e6   ? fmt::format("{:.2f} MW", watts / 1e6)
         : watts >= 1e3 ? fmt::format("{:.1f} kW", watts / 1e3)
                        : fmt::format("{:.0f} W", watts);
}

}  // namespace

std::string bill_text(const FabricSummary& fabric, bool itemized) {
  const Bill& bill = fabric.bill;
  std::string text = fmt::format("Network cost: {} at indicative prices, and {}; {} and {} for each GPU\n",
                                 dollars(bill.usd()), power(bill.watts()), dollars(bill.usd() / fabric.gpus),
                                 power(bill.watts() / fabric.gpus));
  if (!itemized) return text + '\n';
  Table table("lllrrr");
  table.add({"Network", "Part", "", "Count", "Cost", "Power"});
  for (const BillLine& line : bill.lines)
    table.add({line.network, line.kind, line.item, format_count(line.count), dollars(line.usd),
               line.watts > 0 ? power(line.watts) : ""});
  return text + table.text() +
         fmt::format(
             "\nFloor: {} of hosts and {} of network, in {} and {}\n  The hosts draw {}, and the longest "
             "cable is {} m\n\n",
             format_count(fabric.racks, "rack"), format_count(bill.network_racks),
             format_count(fabric.rows, "row"), format_count(fabric.halls, "hall"), power(fabric.host_power_w),
             format_count(bill.longest_cable_m));
}

std::string explanation_text(const std::vector<ExplainedStep>& steps) {
  std::string text;
  for (std::size_t i = 0; i < steps.size(); ++i)
    text += fmt::format("{}. {}\n{}\n", i + 1, steps[i].title, wrap(steps[i].text, "   "));
  return text;
}

}  // namespace closim
