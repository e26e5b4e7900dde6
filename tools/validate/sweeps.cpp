#include "tools/validate/sweeps.hpp"

#include "base/csv.hpp"
#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

enum Column : std::size_t { file_column, test_column, nodes_column, gpus_column };

Scenario scenario_of(const Value& cluster, const CsvReader& manifest) {
  Value document = parse_yaml(
      fmt::format("fabric: {{hosts: {}}}\njobs: [{{collective: {{op: {}, size: 0}}, placement: "
                  "{{gpus_per_host: {}}}}}]",
                  manifest.cell(nodes_column), manifest.cell(test_column), manifest.cell(gpus_column)),
      cluster.key);
  for (const std::string_view key : {"host", "switch"}) document.find("fabric")->put(key, *cluster.find(key));
  if (const Value* const settings = cluster.find("set")) {
    for (const Value& setting : settings->children) apply_override(document, setting.text, cluster.key);
  }
  return read_scenario({std::move(document), {}, cluster.key});
}

}  // namespace

std::vector<Sweep> run_sweeps(const std::filesystem::path& folder) {
  const Value clusters = read_measurements("sweeps.yaml");
  const std::string text = read_text_file(folder / "manifest.csv", {"the folder of logs"});
  CsvReader manifest(text, "manifest.csv", {"file", "collective", "nodes", "gpus_per_node"}, {});
  std::vector<Sweep> sweeps;
  while (manifest.next_row()) {
    const Value* const cluster = clusters.find(manifest.cell(file_column));
    if (cluster == nullptr)
      throw InputError(manifest.where(file_column),
                       "this log's cluster is not described; add it to " MEASUREMENTS "/sweeps.yaml");
    Sweep sweep{cluster->key, std::string(manifest.cell(test_column)), cluster->find("gpu")->text};
    const Value* const fit = cluster->find("fit");
    sweep.fitted = fit != nullptr && std::ranges::count(fit->children, sweep.test, &Value::text) > 0;
    sweep.timer = std::make_unique<JobTimer>(scenario_of(*cluster, manifest));
    sweep.measurements = read_nccl_log(folder / sweep.file, {sweep.file},
                                       spec_of<CollectiveSpec>(*sweep.timer->job().work).collective.op)
                             .rows;
    sweep.rows = compare_sizes(*sweep.timer, sweep.timer->gpu(), sweep.measurements);
    sweeps.push_back(std::move(sweep));
  }
  return sweeps;
}

SweepErrors errors_of(const std::vector<Sweep>& sweeps, bool with_fitted) {
  SweepErrors errors;
  for (const Sweep& sweep : sweeps) {
    if (sweep.fitted && !with_fitted) continue;
    errors.peak.push_back(peak_error(sweep.rows));
    std::ranges::copy(time_errors(sweep.rows), std::back_inserter(errors.time));
    std::ranges::copy(time_errors(sweep.rows, Bytes{1 << 20}), std::back_inserter(errors.small_time));
  }
  return errors;
}

std::string sweeps_table(const std::vector<Sweep>& sweeps) {
  const SweepErrors all = errors_of(sweeps, true);
  const SweepErrors unfitted = errors_of(sweeps, false);
  std::string text = std::string(summary_head) +
                     summary_row("Bus bandwidth at the largest size", all.peak, unfitted.peak) +
                     summary_row("Time, all sizes", all.time, unfitted.time) +
                     summary_row("Time, 1 MiB and below", all.small_time, unfitted.small_time);
  text +=
      "\n| Log | Test | Fit | Measured GB/s | closim | Error | Algorithm | Median error in time |"
      "\n|---|---|---|---|---|---|---|---|\n";
  for (const Sweep& sweep : sweeps) {
    const SizeRow& peak = *std::ranges::max_element(sweep.rows, {}, &SizeRow::size);
    const CollectiveSpec spec = spec_of<CollectiveSpec>(*sweep.timer->job().work);
    const double factor = bus_factor(spec.collective.op, spec.ranks);
    text += fmt::format("| {} | {} | {} | {:.1f} | {:.1f} | {} | {} | {} |\n",
                        sweep.file.substr(0, sweep.file.rfind('.')), sweep.test, sweep.fitted ? "yes" : "no",
                        factor * peak.algbw_gbyte_s(*peak.measured), factor * peak.algbw_gbyte_s(peak.time),
                        signed_percent(peak_error(sweep.rows)), peak.algorithm,
                        format_percent(median_error(time_errors(sweep.rows))));
  }
  return text;
}

GpuSpec fit_sweeps(std::vector<Sweep>& sweeps, const std::string& gpu) {
  const auto used = [&](const Sweep& sweep) { return sweep.fitted && sweep.gpu == gpu; };
  const auto first = std::ranges::find_if(sweeps, used);
  CLOSIM_ASSERT(first != sweeps.end());
  return fit_gpu(first->timer->gpu(), fitted_collective_parameters(), [&](const GpuSpec& trial) {
    std::vector<double> residuals;
    for (Sweep& sweep : sweeps) {
      if (!used(sweep)) continue;
      GpuSpec own = sweep.timer->gpu();
      for (const GpuParameter& parameter : fitted_collective_parameters())
        own.*parameter.member = trial.*parameter.member;
      append_residuals(compare_sizes(*sweep.timer, own, sweep.measurements), residuals);
    }
    return residuals;
  });
}

}  // namespace closim::validate
