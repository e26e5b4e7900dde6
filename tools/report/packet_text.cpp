// The part of a report about queues: the packet engine's counts, and either engine's congestion trees.
#include "tools/report/result_report.hpp"

#include "base/format.hpp"

namespace closim::inline report {
namespace {

constexpr std::size_t trees_shown = 3;

std::string sparkline(const std::vector<std::int64_t>& values) {
  constexpr std::size_t width = 25;
  constexpr std::array<std::string_view, 9> bars = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  CLOSIM_ASSERT(!values.empty());
  const std::int64_t top = std::max<std::int64_t>(std::ranges::max(values), 1);
  const auto step = divide_up(values.size(), width);
  std::string line;
  for (std::size_t first = 0; first < values.size(); first += step) {
    const std::int64_t value =
        std::ranges::max(std::span(values).subspan(first, std::min(step, values.size() - first)));
    line += bars.at(static_cast<std::size_t>(divide_up(value * 8, top)));
  }
  return line;
}

}  // namespace

std::string tree_text(const CongestionTree& tree) {
  std::vector<std::string> victims;
  victims.reserve(tree.victims.size());
  for (const CongestionTree::Victim& victim : tree.victims)
    victims.push_back(fmt::format("{} {}>{}", victim.job, victim.source, victim.destination));
  return fmt::format("The queue of {} > {} stopped {} for {} in all, with {}{}{}", tree.from, tree.to,
                     format_count(tree.links_stopped, "link"), format_time(tree.stopped),
                     format_count(tree.victim_count, "victim"), victims.empty() ? "" : ", such as ",
                     fmt::join(victims, ", "));
}

void report_packets(const Congestion& congestion, Report& report) {
  const PacketReport& packets = congestion.packets.value();
  report
      .heading(fmt::format("Packets: flow control {}, congestion control {}", packets.flow_control,
                           packets.congestion_control))
      .line(fmt::format("{}, {}, {}, {}, {}", format_count(packets.pause_frames, "pause frame"),
                        format_count(packets.ecn_marks, "ECN mark"), format_count(packets.trims, "trim"),
                        format_count(packets.drops, "drop"),
                        format_count(packets.retransmissions, "retransmission")));
  if (packets.skipped_packets > 0)
    report.paragraph(fmt::format("{} of the packets were skipped as steady. These counts are of the rest.",
                                 format_percent(packets.skipped_share())));
  std::vector<std::string> times;
  times.reserve(packets.completion_times.size());
  for (const auto& [name, seconds] : packets.completion_times)
    times.push_back(name + ' ' + format_seconds(seconds));
  if (!times.empty()) report.paragraph(fmt::format("Flow times: {}", fmt::join(times, ", ")));
  Table table("lrrrrl", {{"Links", "Bytes", "Highest load", "Stopped", "Deepest queue", "Over the run"}});
  for (std::size_t index = packets.tiers.size(); index-- > 0;) {
    const TierLoad& load = congestion.tiers[index];
    const PacketReport::Tier& tier = packets.tiers[index];
    table.add({load.name, format_bytes(load.bytes), format_percent(load.max_utilization),
               format_time(tier.stopped), format_bytes(static_cast<double>(std::ranges::max(tier.deepest))),
               sparkline(tier.deepest)});
  }
  report.table(table).blank_line();
}

void report_trees(const Congestion& congestion, Report& report) {
  if (congestion.trees.empty()) return;
  report.heading("Congestion trees: a victim is a flow that was stopped by a queue that it never crosses");
  for (std::size_t i = 0; i < std::min(congestion.trees.size(), trees_shown); ++i)
    report.paragraph(tree_text(congestion.trees[i]));
  report.blank_line();
}

void report_both_engines(const Result& flow, const Result& packet, Report& report) {
  CLOSIM_ASSERT(flow.jobs.size() == packet.jobs.size());
  Table table("lrrr", {{"Job", "Flow engine", "Packet engine", "Difference"}});
  for (std::size_t i = 0; i < flow.jobs.size(); ++i) {
    const Time ours = flow.jobs[i].judged_time();
    const Time theirs = packet.jobs[i].judged_time();
    table.add({flow.jobs[i].name, format_time(ours), format_time(theirs),
               ours > Time{} ? fmt::format("{:+.1f}%", 100 * (theirs / ours - 1)) : ""});
  }
  report.heading("The two engines").table(table).blank_line();
}

}  // namespace closim::inline report
