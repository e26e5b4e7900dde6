// Published figures for planes, parts and power, beside closim's.

#include "sim/analysis/summaries.hpp"
#include "sim/calibration/size_sweep.hpp"
#include "sim/scenario/simulation.hpp"
#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

// The published figures take every link to be optical.
FabricSummary optical_fabric(const std::string& keys) {
  Scenario scenario =
      scenario_in_text("fabric: {cables: {copper: {reach_m: 0}, active_copper: {reach_m: 0}}, " + keys +
                           "}\nnetwork: {transport: roce}",
                       "designs");
  return summarize_fabric(build_topology(scenario.fabric, scenario.warnings), scenario.fabric,
                          scenario.warnings);
}

// In MW, as the source divides it. A NIC's power is its host's, and co-packaged optics are their switch's.
struct Power {
  explicit Power(const FabricSummary& fabric) {
    for (const BillLine& line : fabric.bill.lines) {
      if (line.kind == "transceiver") {
        transceivers += line.watts / 1e6;
      } else if (line.kind != "nic") {
        switches += line.watts / 1e6;
      }
    }
    network = transceivers + switches;
    cluster = network + fabric.host_power_w / 1e6;
  }

  double transceivers = 0;
  double switches = 0;
  double network = 0;
  double cluster = 0;
};

Power gb300_power(const std::string& host, const std::string& more) {
  return Power(optical_fabric("gpus: 200000, host: {base: gb300-nvl72" + host + "}, " + more));
}

}  // namespace

std::vector<PublishedFigure> plane_loss_figures() {
  // Each plane has a leaf on each of 4 rails in each of 4 sets.
  std::string faults;
  for (int leaf = 0; leaf < 16; ++leaf) faults += fmt::format("{{switch: plane0/leaf{}}}, ", leaf);
  const Result result = simulate(scenario_in_text(
      "fabric: {gpus: 1152, host: {base: gb300-nvl72, nic_speed: 200G, ports_per_nic: 4}, planes: 4, "
      "levels: [{down: 72, up: 72}, {down: 144}]}\nnetwork: {routing: adaptive}\nengine: both\ndiagnose: "
      "false\n"
      "jobs: [{traffic: {pattern: shift, distance: 576, size: 20MB}}]\nfaults: [" +
          faults + "]",
      "designs"));
  const auto rate_left = [](const Result& run) {
    return run.jobs[0].healthy_time.value() / run.jobs[0].time;
  };
  const std::string source = "NVIDIA Spectrum-X, arXiv:2605.21187";
  return {{source, "Rate left with one plane of four lost, flow engine", 0.75, rate_left(result)},
          {source, "The same, packet engine", 0.75, rate_left(*result.packet)}};
}

std::vector<PublishedFigure> tier_figures() {
  const FabricSummary two = optical_fabric(
      "gpus: 131072, host: {base: gb300-nvl72, nic_speed: 100G, ports_per_nic: 8}, switch: {base: tomahawk5, "
      "max_links: 512}, planes: 8, rails: 1");
  const FabricSummary three = optical_fabric(
      "gpus: 65536, host: {base: gb300-nvl72, nic: {base: connectx-8, ethernet_port_speed: 800G}}, switch: "
      "tomahawk5");
  const auto for_each_gpu = [&](std::uint64_t in_two, std::uint64_t in_three) {
    return static_cast<double>(in_two * three.gpus) / static_cast<double>(in_three * two.gpus);
  };
  const std::string source = "OpenAI and Microsoft MRC, arXiv:2605.04333";
  return {{source, "Switches for each GPU, two tiers of 8 planes over three tiers", 3.0 / 5,
           for_each_gpu(two.switches, three.switches)},
          {source, "Optics, likewise", 2.0 / 3,
           for_each_gpu(two.bill.transceivers(), three.bill.transceivers())}};
}

std::vector<PublishedFigure> power_figures() {
  const Power dsp = gb300_power("", "switch: q3400");
  const Power lpo = gb300_power(", optics: lpo", "switch: {base: q3400, optics: lpo}");
  const Power cpo = gb300_power("", "switch: q3450");
  const Power flat =
      gb300_power(", nic_speed: 400G, ports_per_nic: 2", "switch: sn6800, planes: 2, rails: 1");
  const std::string source = "SemiAnalysis, Co-Packaged Optics";
  return {
      {source, "200,000 GB300s on three tiers: the cluster, MW", 435, dsp.cluster},
      {source, "Its transceivers, MW", 17, dsp.transceivers},
      {source, "The network's share", 0.09, dsp.network / dsp.cluster},
      {source, "With LPO: transceivers, over those with a DSP", 0.64, lpo.transceivers / dsp.transceivers},
      {source, "With LPO: the network", 0.84, lpo.network / dsp.network},
      {source, "With CPO: transceivers", 0.16, cpo.transceivers / dsp.transceivers},
      {source, "With CPO: switches", 1.23, cpo.switches / dsp.switches},
      {source, "With CPO: the network", 0.77, cpo.network / dsp.network},
      {source, "With CPO: the cluster", 0.98, cpo.cluster / dsp.cluster},
      {source, "With CPO and two tiers: the network", 0.52, flat.network / dsp.network},
      {source, "With CPO and two tiers: the cluster", 0.96, flat.cluster / dsp.cluster}};
}

std::string designs_table() {
  std::vector<double> errors;
  std::string rows = "\n| Source | Figure | Published | closim | Error |\n|---|---|---|---|---|\n";
  for (const auto& figures : {plane_loss_figures(), tier_figures(), power_figures()}) {
    for (const PublishedFigure& figure : figures) {
      errors.push_back(figure.error());
      rows += fmt::format("| {} | {} | {:.3g} | {:.3g} | {} |\n", figure.source, figure.name,
                          figure.published, figure.predicted, signed_percent(figure.error()));
    }
  }
  return fmt::format("| Figures | Median error | Worst |\n|---|---|---|\n| {} | {} | {} |\n{}", errors.size(),
                     format_percent(median_error(errors)), signed_percent(worst_error(errors)), rows);
}

}  // namespace closim::validate
