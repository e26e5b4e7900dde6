// Published interruptions and goodput beside closim's, and the error of reusing step times.

#include "base/format.hpp"
#include "sim/scenario/simulation.hpp"
#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

Goodput goodput_of(std::string_view yaml, const std::vector<std::string>& settings) {
  return simulate_goodput(
             read_scenario(
                 open_text(std::string(yaml), "validation", {}, "validation").with(settings, "--set")))
      .goodput.value();
}

// The sources give no layout, and it hardly matters here. Each NIC has one link.
Goodput h100_goodput(std::uint32_t gpus, const std::string& model, const std::string& operations) {
  return goodput_of(fmt::format("{{fabric: {{gpus: {}}}, jobs: [{{training: {{model: {}, tp: 8, pp: 4}}}}], "
                                "operations: {{timed_states: 4, {}}}}}",
                                gpus, model, operations),
                    {});
}

// The rate is that of all failures, in 1,000 host-days.
std::string meta_failures(double rate) {
  return fmt::format("failures: {{host_mtbf: {}d, link_mtbf: never, switch_mtbf: never, flap_mtbf: never}}",
                     1000 / rate);
}

std::vector<PublishedGoodput> other_goodputs() {
  const Goodput small = h100_goodput(1024, "llama3-70b", "duration: 330d, " + meta_failures(6.5));
  return {{"Meta RSC", "Hours between failures of a job on 1,024 GPUs, from the fleet's rate", "7.9",
           small.duration_s / 3600 / sum_of(small.interruptions), "Yes"},
          {"Meta RSC", "Goodput on 4,096 GPUs, with stalls and restarts of 5 min", "0.85 to 0.9",
           h100_goodput(4096, "llama3-70b", "restart: 5min, checkpoint: {stall: 5min}, " + meta_failures(6.5))
               .ratio,
           "No: Meta's figure is a formula of the same inputs"},
          {"Meta RSC", "Goodput on 100,000 GPUs, with an overlapped checkpoint and a restart of 2 min each",
           "0.9",
           h100_goodput(100'000, "llama3-70b",
                        "restart: 2min, checkpoint: {interval: 2min, overlap: true}, " + meta_failures(2.34))
               .ratio,
           "No, likewise"},
          {"ByteDance MegaScale", "Goodput on 12,288 GPUs, with restarts of 10 min", "over 0.9",
           h100_goodput(12'288, "gpt3-175b", "restart: 10min").ratio,
           "Partly: the restart is theirs, and the rates are the defaults"},
          {"ByteDance ByteRobust",
           "Goodput on 9,600 GPUs, with overlapped checkpoints and warm spares (58 s)", "0.97",
           h100_goodput(9600, "llama3-70b", "restart: 58s, checkpoint: {stall: 0.01s, overlap: true}").ratio,
           "Partly, likewise"}};
}

constexpr std::string_view usual_failures = "operations={spares: 2, seeds: 4}";
// Parts fail far more often than by default.
constexpr std::string_view frequent_failures =
    "operations={spares: 8, seeds: 4, failures: {host_mtbf: 20d, link_mtbf: 100d, transceiver_mtbf: 5y, "
    "switch_mtbf: 1y, flap_mtbf: never}}";

constexpr auto cases = std::to_array<ReuseCase>({
    {"1,024 GPUs on eight sprayed planes, FSDP", usual_failures,
     "{fabric: {gpus: 1024, host: {base: dgx-h100, ports_per_nic: 8, nic_speed: 50G}, switch: {base: "
     "tomahawk5, max_links: 512}, planes: 8, rails: 1, tiers: 2}, network: {routing: spray}, jobs: "
     "[{training: {model: {base: llama3-70b, layers: 2}, tp: 8, zero: 3, sequence: 2048}}]}"},
    {"1,024 GPUs under ECMP at 3:1, a pipeline", usual_failures,
     "{fabric: {gpus: 1024, switch: tomahawk4, oversubscription: 3}, jobs: [{training: {model: {base: "
     "llama3-70b, layers: 8}, tp: 8, pp: 4, sequence: 2048}}]}"},
    {"Harsh: eight planes, FSDP", frequent_failures,
     "{fabric: {hosts: 32, host: {gpus: 1, nics: 1, ports_per_nic: 8, nic_speed: 12.5G}, planes: 8, levels: "
     "[{down: 8, up: 8}, {down: 10}]}, "
     "network: {routing: spray}, jobs: [{training: {model: {base: llama3-8b, layers: 4}, zero: 3, sequence: "
     "2048}}]}"},
    {"Harsh: ECMP at 4:1, experts", frequent_failures,
     "{fabric: {hosts: 32, host: {gpus: 1, nics: 1, nic_speed: 100G}, levels: [{down: 8, up: 2}, {down: "
     "5}]}, jobs: [{training: {model: {base: mixtral-8x22b, layers: 2}, ep: 8, sequence: 2048}}]}"},
    {"Harsh: InfiniBand rails at 2:1, a pipeline", frequent_failures,
     "{fabric: {hosts: 32, host: dgx-h100, switch: qm9700, levels: [{down: 8, up: 4}, {down: 40}]}, "
     "jobs: [{training: {model: {base: llama3-70b, layers: 8}, tp: 2, pp: 4, sequence: 2048}}]}"},
});

}  // namespace

std::vector<PublishedGoodput> llama3_goodputs() {
  const Goodput run =
      h100_goodput(16'384, "llama3-405b", "duration: 54d, storage: {write: 2TB/s, read: 2TB/s}");
  const double all = sum_of(run.interruptions);
  return {{"Llama 3", "Interruptions in 54 days on 16,384 GPUs", "419", all,
           "No: 384 of them set the default for hosts"},
          {"Llama 3", "Those from switches and cables", "35", all - run.interruptions[PartKind::host],
           "No: they set the default for links"},
          {"Llama 3", "Goodput, with storage of 2 TB/s", "over 0.9", run.ratio,
           "Partly: the restart is assumed"}};
}

std::string goodputs_table() {
  std::string table =
      "| Source | Figure | Published | closim | Is it independent of closim's inputs? "
      "|\n|---|---|---|---|---|\n";
  for (const auto& rows : {llama3_goodputs(), other_goodputs()}) {
    for (const PublishedGoodput& row : rows)
      table += fmt::format("| {} | {} | {} | {:.3g} | {} |\n", row.source, row.name, row.published,
                           row.predicted, row.independent);
  }
  return table;
}

std::span<const ReuseCase> reuse_cases() { return cases; }

ReuseTrial try_reuse(const ReuseCase& trial, const std::string& duration) {
  const auto with_states = [&](const std::string& count) {
    return goodput_of(trial.yaml, {std::string(trial.operations), "operations.duration=" + duration,
                                   "operations.timed_states=" + count});
  };
  return {with_states("1M"), with_states("auto"), with_states("648")};
}

std::string reuse_table() {
  std::string table =
      "| Case | States | Degraded time | Goodput with all timed | Timed by default | Error (estimated) | "
      "With 648 timed |\n|---|---|---|---|---|---|---|\n";
  for (const ReuseCase& each : cases) {
    const ReuseTrial trial = try_reuse(each, "90d");
    const Goodput& full = trial.full;
    const auto error = [&](const Goodput& reused) {
      return fmt::format("{:+.2f}% ({:.2f}%)", 100 * (reused.ratio / full.ratio - 1),
                         100 * reused.reuse_error);
    };
    table += fmt::format("| {} | {} | {} | {} | {} | {} | {} |\n", each.name, format_count(full.states),
                         format_percent(full.time.seconds[TimeUse::degraded] / full.duration_s),
                         format_percent(full.ratio), format_count(trial.usual.timed_states),
                         error(trial.usual), error(trial.fewest));
  }
  return table;
}

}  // namespace closim::validate
