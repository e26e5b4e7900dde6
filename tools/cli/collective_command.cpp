// closim collective
#include <fmt/core.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/format.hpp"
#include "base/overrides.hpp"
#include "sim/study/fit.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/console.hpp"
#include "tools/report/progress_bar.hpp"
#include "tools/report/size_table.hpp"

namespace closim {
namespace {

constexpr std::size_t most_sizes = 1000;

// As in nccl-tests, a bare K, M or G is a power of two.
Bytes size_flag(const Arguments& arguments, std::string_view flag, const std::string& fallback) {
  std::string text = arguments.has(flag) ? arguments[flag] : fallback;
  if (!text.empty() && std::string_view("kKmMgG").find(text.back()) != std::string_view::npos) {
    text.back() = static_cast<char>(std::toupper(text.back()));
    text += "iB";
  }
  return parse_size(text, {std::string(flag)});
}

std::vector<Bytes> sizes_of(const Arguments& arguments) {
  const Bytes first = size_flag(arguments, "--minbytes", "8");
  const Bytes last =
      size_flag(arguments, "--maxbytes", std::to_string(std::max<std::int64_t>(first.value, 1LL << 33)));
  const double factor = arguments.has("--stepfactor") ? parse_number(arguments["--stepfactor"], {"-f"}) : 2;
  if (last < first) throw InputError({"-e"}, "the last size is below the first; raise -e, or lower -b");
  if (factor <= 1 && first < last)
    throw InputError({"-f"}, "the sizes would never grow; give a factor above 1");
  std::vector<Bytes> sizes;
  for (double size = first.real(); size <= last.real(); size = std::max(size * factor, size + 1)) {
    sizes.emplace_back(std::llround(size));
    if (sizes.size() > most_sizes)
      throw InputError({"-f"}, fmt::format("that makes over {} sizes; give a larger factor", most_sizes));
  }
  return sizes;
}

// The scenario's first job sets the ranks and their places if it is a collective. The other jobs are left
// out.
void keep_one_collective(Value& document, const Arguments& arguments, const NcclLog& log) {
  const auto set = [&](const std::string& key, const std::string& value, const std::string& flag) {
    apply_override(document, "jobs.0." + key + '=' + value, flag);
  };
  if (Value* const jobs = document.find("jobs");
      jobs != nullptr && jobs->kind == Value::Kind::list && !jobs->children.empty()) {
    jobs->children.resize(jobs->children.front().find("collective") != nullptr ? 1 : 0);
  } else {
    apply_override(document, "jobs=[]", "closim collective");
  }
  set("collective.op", arguments["OP"], "OP");
  set("collective.size", "0", "-b");
  if (log.ranks > 0) {
    set("collective.ranks", std::to_string(log.ranks), "--compare");
    set("collective.group", "", "--compare");
    set("placement.gpus_per_host", std::to_string(divide_up(log.ranks, log.hosts)), "--compare");
  }
  if (arguments.has("--ranks")) set("collective.group", "", "--ranks");
  for (const std::string key : {"ranks", "algorithm", "protocol"}) {
    if (arguments.has("--" + key)) set("collective." + key, arguments["--" + key], "--" + key);
  }
  if (arguments.has("--gpus-per-host"))
    set("placement.gpus_per_host", arguments["--gpus-per-host"], "--gpus-per-host");
}

NcclLog log_of(const Arguments& arguments) {
  const auto op = find_name(arguments["OP"], collective_op_names());
  if (!op)
    throw InputError({"OP"}, fmt::format("unknown operation {}; {}", quote(arguments["OP"]),
                                         suggest(arguments["OP"], collective_op_names())));
  if (arguments.has("--fit") && !arguments.has("--compare"))
    throw InputError({"--fit"}, "there is nothing to fit to; add --compare LOG");
  if (!arguments.has("--compare")) return {};
  NcclLog log = read_nccl_log(arguments["--compare"], {"--compare"}, static_cast<CollectiveOp>(*op));
  const Bytes first = size_flag(arguments, "--minbytes", "0");
  const Bytes last = size_flag(arguments, "--maxbytes", "1000TB");
  std::erase_if(log.rows, [&](const Measurement& row) { return row.size < first || row.size > last; });
  if (log.rows.empty()) throw InputError({"--compare"}, "the log has no size between -b and -e; widen them");
  return log;
}

void compare(JobTimer& timer, const NcclLog& log, bool fit, SizeTable& table, Warnings& warnings) {
  if (table.ranks < 2) throw InputError({"--compare"}, "one rank moves nothing; enlarge the fabric");
  if (log.bus_factor > 0 && std::abs(log.bus_factor / bus_factor(table.op, table.ranks) - 1) > 0.002) {
    warnings.add(
        "log-bus-factor",
        fmt::format("The log's bus bandwidth is {:.3f} times its algorithm bandwidth, and {} over {} ranks "
                    "gives {:.3f}. Check the operation, and --ranks.",
                    log.bus_factor, name_of(table.op), table.ranks, bus_factor(table.op, table.ranks)));
  }
  table.rows = compare_sizes(timer, timer.gpu(), log.rows);
  if (!fit) return;
  if (timer.cluster().message_costs(timer.gpu()).ideal)
    throw InputError({"--fit"}, "transport ideal has no costs to fit; use the cluster's own transport");
  table.unfitted = timer.gpu();
  table.fitted = fit_gpu(timer.gpu(), collective_parameters(), [&](const GpuSpec& gpu) {
    std::vector<double> residuals;
    append_residuals(compare_sizes(timer, gpu, log.rows), residuals);
    return residuals;
  });
  table.unfitted_rows = std::exchange(table.rows, compare_sizes(timer, *table.fitted, log.rows));
}

void run_collective(const Arguments& arguments) {
  const NcclLog log = log_of(arguments);
  ScenarioSource source = open_scenario(arguments["SCENARIO"]);
  // Flags may set a key of the job, or bring a job of their own.
  keep_one_collective(source.document, arguments, log);
  apply_overrides(source.document, arguments);
  keep_one_collective(source.document, arguments, {});
  JobTimer timer(load_scenario(source, Depth::jobs, arguments.force));
  const auto& spec = std::get<CollectiveSpec>(timer.job().work);
  SizeTable table{spec.collective.op, spec.group, divide_up(spec.ranks, timer.job().placement.gpus_per_host)};
  Warnings warnings = timer.scenario().warnings;
  warnings.add(timer.cluster().warnings());
  warnings.add(timer.cluster().routes().warnings);
  if (log.rows.empty()) {
    ProgressBar bar(!arguments.quiet);
    const std::vector<Bytes> sizes = sizes_of(arguments);
    for (const Bytes size : sizes) {
      bar.update("simulating", 1.0 * size32(table.rows) / size32(sizes));
      table.rows.push_back(time_size(timer, timer.gpu(), size));
    }
  } else {
    compare(timer, log, arguments.has("--fit"), table, warnings);
  }
  print_warnings(warnings, arguments);
  if (!arguments.json) return print(size_table_text(table));
  Json json = json_head(timer.scenario().document, warnings);
  json.update(json_of(table));
  print_json(json);
}

}  // namespace

Command collective_command() {
  return {"collective",
          "Time one collective over a range of sizes, as nccl-tests does",
          {scenario_parameter(),
           {"OP", "", "allreduce, allgather, reducescatter, alltoall, broadcast, reduce, sendrecv and others",
            true},
           {"--minbytes", "SIZE", "The first size; the default is 8", false, {}, "-b"},
           {"--maxbytes", "SIZE", "The last size; the default is 8G, which is 2^33", false, {}, "-e"},
           {"--stepfactor", "N", "From one size to the next; the default is 2", false, {}, "-f"},
           {"--ranks", "N", "The default is all GPUs, or the log's"},
           {"--gpus-per-host", "N", "The default is all, or the log's"},
           {"--algorithm", "NAME", "In place of auto"},
           {"--protocol", "NAME", "In place of auto: ll, ll128, simple or none"},
           {"--compare", "LOG", "Show the times of an nccl-tests log beside the predicted ones"},
           {"--fit", "", "Fit the GPU's figures to that log"}},
          {"closim collective meta-24k allreduce --ranks 128 -b 1M -e 8G -f 4",
           "closim collective my.yaml allreduce --compare all_reduce.log --fit"},
          run_collective};
}

}  // namespace closim
