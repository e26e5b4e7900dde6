// closim beside DeepEP's published expert all-to-alls.

#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

constexpr std::uint32_t deepep_host_gpus = 8;

const Value& item_at(const Value& list, std::size_t index) {
  CLOSIM_ASSERT(index < list.children.size());
  return *std::next(list.children.begin(), static_cast<std::ptrdiff_t>(index));
}

double dispatch_seconds(const Value& benchmark, std::uint32_t ep, double bytes, bool combine) {
  // DeepEP's test makes each host a group of experts.
  const Value* const top_hosts = benchmark.find("top_hosts");
  const std::uint32_t hosts = ep / deepep_host_gpus;
  const std::string groups = top_hosts != nullptr && hosts > std::stoul(top_hosts->text)
                                 ? fmt::format(", expert_groups: {}, top_groups: {}", hosts, top_hosts->text)
                                 : "";
  const std::string yaml = fmt::format(
      "fabric: {{gpus: {}, host: {}, switch: qm9700}}\n"
      "network: {{routing: adaptive, pxn: false}}\n"
      "jobs: [{{collective: {{op: alltoallv, algorithm: {}, protocol: simple, size: {:.0f}, combine: {}, "
      "experts: 256, top_k: 8{}}}}}]",
      ep, inline_yaml(*benchmark.find("host")), benchmark.find("algorithm")->text, bytes, combine, groups);
  const Scenario scenario = scenario_in_text(yaml, benchmark.find("name")->text);
  return time_jobs(Cluster(scenario), scenario).front().seconds();
}

PublishedDispatch run_dispatch(const Value& benchmark, std::size_t index) {
  const auto number = [](const Value& list, std::size_t place) {
    return std::stod(item_at(list, place).text);
  };
  const Value& figures = item_at(*benchmark.find("runs"), index);
  const Value* const copies = benchmark.find("copies");
  PublishedDispatch run{benchmark.find("name")->text, static_cast<std::uint32_t>(number(figures, 0))};
  for (std::size_t way = 0; way < run.times.size(); ++way) {
    const double bytes =
        std::stod(benchmark.find("tokens")->text) * number(*benchmark.find("token_bytes"), way);
    const double published = number(figures, 1 + way);
    run.times.at(way) = {
        copies != nullptr ? bytes * number(*copies, index) / (published * 1e9) : published / 1e6,
        dispatch_seconds(benchmark, run.ep, bytes, way == 1)};
  }
  return run;
}

}  // namespace

std::vector<PublishedDispatch> run_dispatches() {
  const Value benchmarks = read_measurements("dispatches.yaml");
  std::vector<PublishedDispatch> runs;
  for (const Value& benchmark : benchmarks.children) {
    for (std::size_t index = 0; index < benchmark.find("runs")->children.size(); ++index)
      runs.push_back(run_dispatch(benchmark, index));
  }
  return runs;
}

std::string dispatches_table(const std::vector<PublishedDispatch>& runs) {
  std::vector<double> errors;
  std::string rows =
      "\n| DeepEP | EP | Dispatch, us | closim | Error | Combine, us | closim | Error |"
      "\n|---|---|---|---|---|---|---|---|\n";
  for (const PublishedDispatch& run : runs) {
    rows += fmt::format("| {} | {} |", run.benchmark, run.ep);
    for (const PublishedDispatch::Times& times : run.times) {
      errors.push_back(times.error());
      rows += fmt::format(" {:.0f} | {:.0f} | {} |", times.measured_s * 1e6, times.predicted_s * 1e6,
                          signed_percent(times.error()));
    }
    rows += '\n';
  }
  return std::string(summary_head) + summary_row("Time", errors, errors) + rows;
}

}  // namespace closim::validate
