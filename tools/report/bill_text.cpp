// The bill of materials and the floor.
#include "tools/report/result_report.hpp"

#include "base/format.hpp"

namespace closim::inline report {

Table bill_table(const Bill& bill) {
  Table table("lllrrr", {{"Network", "Part", "", "Count", "Cost", "Power"}});
  for (const BillLine& line : bill.lines)
    table.add({line.network, line.kind, line.item, format_count(line.count), format_dollars(line.usd),
               line.watts > 0 ? format_power(line.watts) : ""});
  return table;
}

void report_bill(const FabricSummary& fabric, bool itemized, Report& report) {
  const Bill& bill = fabric.bill;
  const auto add_items = [&] {
    report.table(bill_table(bill))
        .blank_line()
        .heading(fmt::format("Floor: {} of hosts and {} of network, in {} and {}",
                             format_count(fabric.racks, "rack"), format_count(bill.network_racks),
                             format_count(fabric.rows, "row"), format_count(fabric.halls, "hall")))
        .line(fmt::format("The hosts draw {}, and the longest cable is {} m",
                          format_power(fabric.host_power_w), format_count(bill.longest_cable_m)));
  };
  report
      .heading(fmt::format("Network cost: {} at indicative prices, and {}; {} and {} for each GPU",
                           format_dollars(bill.usd()), format_power(bill.watts()),
                           format_dollars(bill.usd() / fabric.gpus),
                           format_power(bill.watts() / fabric.gpus)))
      .page_only(add_items, !itemized)
      .blank_line();
}

}  // namespace closim::inline report
