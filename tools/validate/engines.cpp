// The flow engine beside the packet engine, where jobs share a fabric.
#include "base/format.hpp"
#include "base/parallel.hpp"
#include "tools/process/process.hpp"
#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

// The flow engine was developed on lower ones. These have 100 lossless cases.
constexpr std::uint32_t first_unseen_seed = 200;
constexpr std::uint32_t last_unseen_seed = 333;

EngineGap gap_of(std::string group, const Scenario& scenario) {
  const Cluster cluster(scenario);
  RunSpec on_packets = static_cast<const RunSpec&>(scenario);
  on_packets.engine = EngineKind::packet;
  return {std::move(group), time_jobs(cluster, scenario)[0].seconds(),
          time_jobs(cluster, on_packets)[0].seconds(),
          time_jobs(cluster.with_max_min_sharing(), scenario)[0].seconds()};
}

std::string group_of(const NetworkSpec& network) {
  if (network.transport == TransportKind::ultra_ethernet) return "Ultra Ethernet";
  if (network.packet.congestion_control != &no_congestion_control) return "DCQCN";
  return network.packet.flow_control == FlowControl::pfc ? "PFC" : "Credits";
}

std::string spread_cells(std::vector<double> errors) {
  std::ranges::sort(errors);
  const auto at = [&](double share) {
    return errors[static_cast<std::size_t>(std::ceil(share * size32(errors))) - 1];
  };
  return fmt::format("{} | {} | {:.2f}x", format_percent(at(0.5)), format_percent(at(0.9)),
                     1 + errors.back());
}

}  // namespace

std::vector<EngineGap> run_shared_fabrics(std::uint32_t first_seed, std::uint32_t last_seed) {
  std::vector<EngineGap> gaps(last_seed - first_seed + 1);
  parallel_for(size32(gaps), [&](std::uint32_t i) {
    const std::string seed = std::to_string(first_seed + i);
    const Scenario scenario =
        scenario_in_text(run_checked({"python3", MEASUREMENTS "/random_cases.py", "shared", seed}).out, seed);
    gaps[i] = gap_of(group_of(scenario.network), scenario);
  });
  return gaps;
}

std::string shared_fabrics_table() {
  const std::vector<EngineGap> gaps = run_shared_fabrics(first_unseen_seed, last_unseen_seed);
  std::string table =
      "| Transport | Cases | Median error | 90th percentile | Worst | With `sharing: max_min`: median | 90th "
      "percentile | Worst |\n|---|---|---|---|---|---|---|---|\n";
  for (const Names& groups :
       {Names{"PFC", "Credits"}, Names{"PFC"}, Names{"Credits"}, Names{"DCQCN"}, Names{"Ultra Ethernet"}}) {
    std::vector<double> errors;
    std::vector<double> max_min_errors;
    for (const EngineGap& gap : gaps) {
      if (std::ranges::count(groups, gap.group) == 0) continue;
      errors.push_back(gap.error(gap.flow_s));
      max_min_errors.push_back(gap.error(gap.max_min_s));
    }
    table += fmt::format("| {} | {} | {} | {} |\n", groups.size() > 1 ? "All lossless" : groups[0],
                         errors.size(), spread_cells(errors), spread_cells(max_min_errors));
  }
  return table;
}

std::string neighbors_table() {
  std::string table =
      "| Step and neighbor | Packets | Flow engine | Difference | With `sharing: max_min` "
      "|\n|---|---|---|---|---|\n";
  const Value entries = read_measurements("neighbors.yaml");
  for (const Value& entry : entries.children) {
    const EngineGap gap = gap_of(entry.key, read_scenario({Value(entry), {}, entry.key}));
    table += fmt::format("| {} | {} | {} | {} | {} |\n", gap.group, format_seconds(gap.packet_s),
                         format_seconds(gap.flow_s), signed_percent(gap.flow_s / gap.packet_s - 1),
                         signed_percent(gap.max_min_s / gap.packet_s - 1));
  }
  return table;
}

}  // namespace closim::validate
