// The part of a report that describes the fabric, its routes and its faults.
#include "tools/report/result_report.hpp"

#include "base/format.hpp"

namespace closim::inline report {
namespace {

std::string tiers_text(const FabricSummary& fabric) {
  return fabric.sites.empty() ? format_count(fabric.tiers.size(), "tier")
                              : format_count(fabric.tiers.size() - 1, "tier") + " and the borders";
}

Cells site_cells(const FabricSummary& fabric) {
  Cells cells = {{"Site", "GPUs", "Tiers", "Links out", "Ratio", "Distance", "Round trip", "Window per port",
                  "Buffer per border"}};
  for (const SiteSummary& site : fabric.sites)
    cells.push_back({fmt::format("site{}", cells.size() - 1),
                     fmt::format("{} {}", format_count(site.gpus), site.gpu), std::to_string(site.tiers),
                     format_count(site.links), format_ratio(site.oversubscription),
                     fmt::format("{:g} km", site.distance_km), format_time(site.round_trip),
                     format_bytes(site.window.real()), format_bytes(site.border_buffer.real())});
  return cells;
}

Cells tier_cells(const FabricSummary& fabric) {
  Cells cells = {{"Tier", "Switches", "Down", "Up", "Ratio", "Links below", "Speed"}};
  for (std::size_t index = fabric.tiers.size(); index-- > 0;) {
    const TierSummary& tier = fabric.tiers[index];
    const bool top = index + 1 == fabric.tiers.size() && fabric.sites.empty() && fabric.groups == 0;
    cells.push_back({tier.name, format_count(tier.switches), format_count(tier.down),
                     top ? "" : format_count(tier.up), top ? "" : format_ratio(tier.oversubscription),
                     format_count(tier.cables), format_rate(tier.speed.real())});
  }
  if (fabric.tiers.size() > 1)
    cells.push_back({"all", format_count(fabric.switches), "", "", "", format_count(fabric.cables)});
  return cells;
}

void report_parts(const Result& result, Report& report) {
  const FabricSummary& fabric = result.fabric;
  report
      .heading(fmt::format("Fabric: {} in {} and {}; {}, {}, {}", format_count(fabric.gpus, "GPU"),
                           format_count(fabric.hosts, "host"), format_count(fabric.racks, "rack"),
                           tiers_text(fabric), format_count(fabric.planes, "plane"),
                           format_count(fabric.rails, "rail")))
      .line(hardware_summary(json_of(result.scenario)))
      .table(Table("lrrrrrl", tier_cells(fabric)));
  if (fabric.pods > 1)
    report.line(fmt::format("{}, each with {} to the core", format_count(fabric.pods, "pod"),
                            format_count(fabric.cables_per_pod, "cable")));
  if (fabric.groups > 0)
    report.line(fmt::format("A Dragonfly+ of {}, with {} between each two",
                            format_count(fabric.groups, "group"),
                            format_count(fabric.links_between_groups, "link")));
  if (fabric.cables_across > 0 && fabric.sites.empty() && fabric.groups == 0)
    report.line("The leaves are joined by " + format_count(fabric.cables_across, "link"));
  if (fabric.aggregation_nodes > 0)
    report.line(fmt::format("{}, with {} inside switches", format_count(fabric.adapters, "adapter"),
                            format_count(fabric.aggregation_nodes, "SHARP aggregation node")));
  if (fabric.storage_ports > 0)
    report.line(fmt::format("Storage has {}, which carry {} each way",
                            format_count(fabric.storage_ports, "port"),
                            format_rate(fabric.storage_gbps * 1e9)));
  const RoutingSummary& routing = result.routing;
  std::string text = fmt::format("Transport {}, routing {}",
                                 transport_names()[static_cast<std::size_t>(result.transport)], routing.used);
  if (routing.used != routing.requested) text += " in place of " + routing.requested;
  if (routing.lids > 0) text += ", LIDs up to " + format_count(routing.lids);
  if (routing.lanes > 1) text += ", " + format_count(routing.lanes, "virtual lane");
  report.line(text).blank_line();
  if (fabric.sites.empty()) return;
  report
      .heading(fmt::format("Sites: {}, joined by {} of {}", fabric.sites.size(),
                           format_count(fabric.cables_across, "link"),
                           format_rate(fabric.sites.front().link_speed.real())))
      .table(Table("llrrrrrrr", site_cells(fabric)))
      .blank_line();
}

std::string faults_text(const FaultSummary& faults) {
  return fmt::format(
      "Faults{}: {} down, {} slowed, {} down",
      faults.worst_moment > Time{} ? " at their worst, from " + format_time(faults.worst_moment) : "",
      format_count(faults.cables_down, "cable"), format_count(faults.cables_slowed),
      format_count(faults.switches_down, "switch", "switches"));
}

std::string bounds_text(const BisectionBounds& bounds) {
  const std::string lower = format_rate(bounds.lower_gbps * 1e9);
  const std::string upper = format_rate(bounds.upper_gbps * 1e9);
  return lower == upper ? fmt::format("{} one way, {} of non-blocking", upper, format_percent(bounds.ratio()))
                        : fmt::format("between {} and {} one way, at most {} of non-blocking", lower, upper,
                                      format_percent(bounds.ratio()));
}

void report_bisection(const Result& result, const BisectionSummary& bisection, Report& report) {
  if (bisection.non_blocking_gbps == 0) return;
  report.heading("Bisection: " + bounds_text(bisection))
      .line(fmt::format("Effective: random pairs of hosts get {} of line rate under {}",
                        format_percent(bisection.effective_ratio), result.routing.used));
  if (const std::optional<WorstPermutation>& worst = bisection.worst_permutation)
    report.line(fmt::format("Worst permutation found: {} of line rate, in {}", format_percent(worst->ratio),
                            worst->pattern));
  if (result.faults) {
    const BisectionSummary& healthy = result.faults->healthy_bisection;
    report.paragraph(fmt::format("Without the faults: {}, and {} effective", bounds_text(healthy),
                                 format_percent(healthy.effective_ratio)));
  }
  report.blank_line();
}

void report_loop(const std::string& heading, const std::vector<NamedLink>& loop, Report& report) {
  if (loop.empty()) return;
  Table table("rl");
  for (const NamedLink& link : loop) table.add({fmt::format("link {}", link.link.value), link_text(link)});
  report.blank_line().paragraph(heading, "").list(table);
}

void report_routes(const RouteReport& routes, Report& report) {
  const RouteGrade& grade = routes.grade;
  const auto load = [](double value) {
    return value == std::round(value) ? format_count(static_cast<std::uint64_t>(value))
                                      : fmt::format("{:.2f}", value);
  };
  Table table("lrl");
  table.add({"Edge-forwarding index", load(grade.edge_forwarding_index),
             routes.busiest_link ? "pairs on " + link_text(*routes.busiest_link) : ""});
  table.add({"Worst shift load", load(grade.worst_shift_load),
             fmt::format("flows on one link, in {} of {} shifts", format_count(grade.shifts_tried),
                         format_count(grade.shifts))});
  table.add({"Longest path", format_count(grade.max_hops), "cables"});
  table.add({"Unrouted pairs", format_count(grade.unrouted_pairs), grade.unrouted_example});
  table.add({"Deadlock free", routes.deadlock_free ? "yes" : "no"});
  report.heading(fmt::format("Routes between {} of adapter ports", format_count(grade.pairs, "ordered pair")))
      .list(table);
  report_loop("Forwarding loop: packets circle on these links and never arrive", routes.forwarding_loop,
              report);
  report_loop(routes.deadlock_free ? "Credit loop, which the virtual lanes break"
                                   : "Credit loop: each link can fill while it waits for the next. updn "
                                     "with one root, or dfsssp, avoids that",
              routes.credit_loop, report);
  report.blank_line();
}

}  // namespace

void report_fabric(const Result& result, Report& report) {
  report.about(Report::Topic::fabric);
  report_parts(result, report);
  if (result.faults) report.heading(faults_text(*result.faults)).blank_line();
  if (result.bisection) report_bisection(result, *result.bisection, report);
  if (result.routes) {
    report_routes(*result.routes, report);
  } else {
    report_bill(result.fabric, !result.congestion, report);
  }
  for (std::size_t number = 1; const ExplainedStep& step : result.explanation) {
    report.heading(fmt::format("{}. {}", number, step.title)).paragraph(step.text, "   ").blank_line();
    ++number;
  }
}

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
