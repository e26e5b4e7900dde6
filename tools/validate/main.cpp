// Writes the measured tables of docs/reference/validation.md, or fits the catalog's figures.

#include "base/output_file.hpp"
#include "tools/validate/serving.hpp"
#include "tools/validate/steps.hpp"
#include "tools/validate/sweeps.hpp"
#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

std::string steps_table(const std::vector<PublishedStep>& steps) {
  std::string unseen_summary =
      "| Models that no fit has seen | Runs | Median error | Worst |\n|---|---|---|---|\n";
  std::string summary(summary_head);
  std::string tables;
  for (const std::string_view kind : step_kinds) {
    std::vector<double> all;
    std::vector<double> unfitted;
    std::vector<double> unseen;
    tables += fmt::format(
        "\n| Source | Run ({}) | GPUs | Fit | Measured s | closim | Error |\n|---|---|---|---|---|---|---|\n",
        kind);
    for (const PublishedStep& step : steps) {
      if (step.kind != kind) continue;
      all.push_back(step.error());
      if (!step.fitted) unfitted.push_back(step.error());
      if (!step.model_fitted) unseen.push_back(step.error());
      tables += fmt::format("| {} | {} | {} | {} | {:.2f} | {:.2f} | {} |\n", step.source, step.name,
                            format_count(step.spec.ranks),
                            step.fitted         ? "yes"
                            : step.model_fitted ? "its model"
                                                : "no",
                            step.measured_s, step.predicted_s, signed_percent(step.error()));
    }
    summary += summary_row(fmt::format("Step time, {}", kind), all, unfitted);
    unseen_summary += fmt::format("| Step time, {} | {} |\n", kind, error_cells(unseen));
  }
  return unseen_summary + '\n' + summary + tables;
}

void replace_block(std::string& page, std::string_view name, const std::string& table) {
  const std::string opening = fmt::format("<!-- {} -->\n", name);
  const std::size_t first = page.find(opening);
  const std::size_t last = page.find("<!-- end -->", first);
  if (last == std::string::npos) throw std::runtime_error("the page has no block " + opening);
  page.replace(first + opening.size(), last - first - opening.size(), table);
}

void print_fit(const std::string& name, const GpuSpec& gpu, std::span<const GpuParameter> parameters) {
  fmt::print("{}:\n", name);
  for (const GpuParameter& parameter : parameters)
    fmt::print("  {}: {}\n", parameter.name, gpu.*parameter.member);
}

// One table of the page, between `<!-- name -->` and `<!-- end -->`. `logs` is the folder of nccl-tests logs.
struct Block {
  std::string_view name;
  std::string (*table)(const std::string& logs);
  void (*fit)(const std::string& logs) = nullptr;
};

void print_sweeps_fit(const std::string& logs) {
  std::vector<Sweep> sweeps = run_sweeps(logs);
  for (const std::string gpu : {"a100", "h100", "b200"})
    print_fit(gpu, fit_sweeps(sweeps, gpu), fitted_collective_parameters());
}

void print_steps_fit(const std::string& /*logs*/) {
  for (const FittedFigures& figures : fit_steps()) print_fit(figures.gpu, figures.values, figures.parameters);
}

constexpr auto blocks = std::to_array<Block>({
    {"sweeps", [](const std::string& logs) { return sweeps_table(run_sweeps(logs)); }, print_sweeps_fit},
    {"dispatches", [](const std::string&) { return dispatches_table(run_dispatches()); }},
    {"contention", [](const std::string&) { return contention_table(run_contention("contention.yaml")); }},
    {"beds", [](const std::string&) { return contention_table(run_contention("test_beds.yaml", "flow")); }},
    {"packet-beds",
     [](const std::string&) { return contention_table(run_contention("test_beds.yaml", "packet")); }},
    {"shared", [](const std::string&) { return shared_fabrics_table(); }},
    {"neighbors", [](const std::string&) { return neighbors_table(); }},
    {"designs", [](const std::string&) { return designs_table(); }},
    {"dragonflies", [](const std::string& logs) { return dragonflies_table(logs + "/.."); }},
    {"goodputs", [](const std::string&) { return goodputs_table(); }},
    {"reuse", [](const std::string&) { return reuse_table(); }},
    {"layouts", [](const std::string&) { return layouts_table(); }},
    {"steps", [](const std::string&) { return steps_table(run_steps()); }, print_steps_fit},
    {"serving", [](const std::string& logs) { return serving_table(logs + "/.."); },
     [](const std::string& logs) { fit_serving(logs + "/.."); }},
    {"serving-engines", [](const std::string&) { return serving_engines_table(); }},
    {"transfers", [](const std::string&) { return kv_transfers_table(); }},
});

// The page is read after the table is made, so edits to it in the meantime are kept.
void rewrite(const std::string& page_path, std::string_view name, const std::string& table) {
  std::string page = read_text_file(page_path, {page_path});
  replace_block(page, name, table);
  OutputFile(page_path, {page_path}, {}).save(page);
}

void validate(const std::string& page_path, const std::string& logs, std::vector<std::string> names) {
  const bool fit = std::erase(names, "--fit") > 0;
  for (const std::string& name : names) {
    if (std::ranges::count(blocks, name, &Block::name) == 0)
      throw std::runtime_error(
          fmt::format("there is no table {}; use {}", quote(name), prose_list(names_of(blocks))));
  }
  for (const Block& block : blocks) {
    if (!names.empty() && std::ranges::count(names, block.name) == 0) continue;
    if (!fit) rewrite(page_path, block.name, block.table(logs));
    if (fit && block.fit != nullptr) block.fit(logs);
    static_cast<void>(std::fflush(stdout));
  }
}

}  // namespace

}  // namespace closim::validate

// The arguments are the page, the folder of logs, and perhaps --fit and the names of tables.
int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() < 2) throw std::runtime_error("usage: closim_validate PAGE LOGS [--fit] [TABLE...]");
    closim::validate::validate(arguments[0], arguments[1], {arguments.begin() + 2, arguments.end()});
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
  }
}
