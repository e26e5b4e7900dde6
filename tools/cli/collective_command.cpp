// closim collective

#include "tools/cli/console.hpp"
#include "tools/report/listings.hpp"
#include "tools/report/progress.hpp"
#include "topology/fabric/gpu_names.hpp"

namespace closim::cli {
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

CollectiveOp op_flag(const Arguments& arguments) {
  const auto op = find_name(arguments["OP"], collective_op_names());
  if (!op)
    throw InputError({"OP"}, fmt::format("unknown operation {}; {}", quote(arguments["OP"]),
                                         suggest(arguments["OP"], collective_op_names())));
  return static_cast<CollectiveOp>(*op);
}

std::optional<std::uint32_t> stated_ranks(const Arguments& arguments) {
  if (!arguments.has("--ranks") || find_name(arguments["--ranks"], {"auto", "all"})) return std::nullopt;
  return arguments.count("--ranks", 0);
}

void set_job_key(Value& document, const std::string& key, const std::string& value, const std::string& flag) {
  apply_override(document, "jobs.0." + key + '=' + value, flag);
}

// The scenario's first job sets the ranks and their places if it is a collective. The other jobs are left
// out.
void keep_one_collective(Value& document, const Arguments& arguments) {
  if (Value* const jobs = document.find("jobs");
      jobs != nullptr && jobs->kind == Value::Kind::list && !jobs->children.empty()) {
    jobs->children.resize(jobs->children.front().find("collective") != nullptr ? 1 : 0);
  } else {
    apply_override(document, "jobs=[]", "closim collective");
  }
  set_job_key(document, "collective.op", arguments["OP"], "OP");
  set_job_key(document, "collective.size", "0", "-b");
  for (const std::string key : {"algorithm", "protocol"}) {
    if (arguments.has("--" + key))
      set_job_key(document, "collective." + key, arguments["--" + key], "--" + key);
  }
  if (arguments.has("--gpus-per-host"))
    set_job_key(document, "placement.gpus_per_host", arguments["--gpus-per-host"], "--gpus-per-host");
}

void set_one_group(Value& document, const std::string& ranks, const std::string& flag) {
  set_job_key(document, "collective.ranks", ranks, flag);
  for (const std::string key : {"group", "stride", "block"})
    set_job_key(document, "collective." + key, "", flag);
}

void set_logged_job(Value& document, const LoggedJob& job) {
  const auto set = [&](const std::string& key, std::uint32_t count) {
    set_job_key(document, key, std::to_string(count), "--compare");
  };
  set_one_group(document, std::to_string(job.ranks), "--compare");
  if (job.gpus_per_host) set("placement.gpus_per_host", *job.gpus_per_host);
  if (job.groups.size == job.ranks) return;
  set("collective.group", job.groups.size);
  set("collective.stride", job.groups.stride);
  set("collective.block", job.groups.block);
}

// Flags outrank the log, and the log outranks the scenario.
ScenarioSource with_one_collective(ScenarioSource source, const Arguments& arguments,
                                   const std::optional<LoggedJob>& logged) {
  keep_one_collective(source.document, arguments);
  if (logged) set_logged_job(source.document, *logged);
  // --set may change a key of the job, or bring a job of its own.
  apply_overrides(source.document, arguments);
  keep_one_collective(source.document, arguments);
  if (arguments.has("--ranks") && (!logged || stated_ranks(arguments) != logged->ranks))
    set_one_group(source.document, arguments["--ranks"], "--ranks");
  return source;
}

// Where the log's list of devices does not give its job, a size that the user states counts first.
std::optional<LoggedJob> job_of(const NcclLog& log, const ScenarioSource& source,
                                const Arguments& arguments) {
  if (log.rows.empty() || (log.job && !log.devices.empty())) return log.job;
  ScenarioSource own = with_one_collective(source, arguments, {});
  const Value& collective = *own.document.find("jobs")->children.front().find("collective");
  const bool sized = std::ranges::any_of(collective.children, [](const Value& child) {
    return (child.key == "ranks" || child.key == "group") && child.is_scalar() &&
           !find_name(child.text, {"auto", "all"});
  });
  if (sized && log.devices.empty()) return std::nullopt;
  if (log.job) return log.job;
  if (!sized) set_one_group(own.document, "1", "--compare");
  const Scenario scenario = read_scenario(std::move(own));
  const JobSpec& job = scenario.jobs.front();
  const std::uint32_t gpus = job.placement.gpus_per_host;
  return logged_job(log, op_flag(arguments),
                    ExpectedJob{sized ? job.ranks() : scenario.fabric.hosts * gpus, gpus});
}

// With the --ranks of one communicator, that one runs alone.
LoggedJob job_to_run(const NcclLog& log, const LoggedJob& job, const Arguments& arguments) {
  const std::uint32_t size = job.groups.size;
  if (size == 1)
    throw InputError(log.where,
                     "each communicator of this test has one rank, which moves nothing; run it on several "
                     "GPUs, with -g or a build with MPI=1");
  if (job.strided) return stated_ranks(arguments) == size && size < job.ranks ? job.first_group_alone() : job;
  if (arguments.has("--ranks")) return job.first_group_alone();
  throw InputError(
      log.where,
      fmt::format("the devices listed here show no stride in the groups, so closim cannot run them at "
                  "once; compare the first alone with --ranks {}{}",
                  size, job.members_per_host ? "" : ", and its ranks on each host as --gpus-per-host"));
}

NcclLog log_of(const Arguments& arguments) {
  const CollectiveOp op = op_flag(arguments);
  if (!arguments.has("--compare")) {
    for (const char* const flag : {"--fit", "--test"}) {
      if (arguments.has(flag)) throw InputError({flag}, "there is no log for this; add --compare LOG");
    }
    return {};
  }
  const std::optional<std::uint32_t> number =
      arguments.has("--test") ? std::optional(arguments.count("--test", 0)) : std::nullopt;
  NcclLog log = read_nccl_log(arguments["--compare"], {"--compare"}, op, {number, stated_ranks(arguments)});
  const Bytes first = size_flag(arguments, "--minbytes", "0");
  const Bytes last = size_flag(arguments, "--maxbytes", "1000TB");
  std::erase_if(log.rows, [&](const Measurement& row) { return row.size < first || row.size > last; });
  if (log.rows.empty()) throw InputError({"--compare"}, "the log has no size between -b and -e; widen them");
  return log;
}

// Where the log does not show its hosts, as "problem; fix". A job that fills the fabric can lie in only one
// way.
std::string assumed_hosts(JobTimer& timer, const NcclLog& log, const LoggedJob& logged,
                          const Arguments& arguments) {
  const std::uint32_t ranks = timer.job().ranks();
  const std::uint32_t gpus_per_host = timer.job().placement.gpus_per_host;
  if (logged.gpus_per_host || log.devices.size() >= gpus_per_host || arguments.has("--gpus-per-host") ||
      arguments.has("--ranks") || ranks == timer.scenario().fabric.hosts * gpus_per_host)
    return {};
  return fmt::format(
      "the log does not show how many of its {} ran on each host, and the job has {}; give --gpus-per-host",
      format_count(ranks, "rank"), std::min(gpus_per_host, ranks));
}

std::string other_gpu(const NcclLog& log, const GpuSpec& gpu) {
  if (log.devices.empty()) return {};
  const std::string& logged = log.devices.begin()->second.gpu;
  if (!is_another_gpu(logged, gpu.name)) return {};
  const std::string model = catalog_gpu_in(logged);
  return fmt::format("the log's GPU is {}, and the scenario's is {}; give fabric.host {}", quote(logged),
                     gpu.name, model.empty() ? "a GPU of your own" : "a host with gpu: " + model);
}

// Warns where the simulated job is not known to be the log's. A fit would blame the difference on the GPU.
void check_against_log(JobTimer& timer, const NcclLog& log, const std::optional<LoggedJob>& logged,
                       const Arguments& arguments, Warnings& warnings) {
  const CollectiveSpec spec = spec_of<CollectiveSpec>(*timer.job().work);
  if (spec.group < 2)
    throw InputError(
        {"--compare"},
        "a communicator of one rank moves nothing; give --ranks 2 or more, on a fabric that has them");
  warnings.add(log.warnings);
  std::string problem = contradiction(log, logged, spec, timer.job().placement.gpus_per_host);
  if (problem.empty()) problem = other_gpu(log, timer.scenario().fabric.host.gpu);
  if (problem.empty() && logged) problem = assumed_hosts(timer, log, *logged, arguments);
  if (!problem.empty()) {
    if (arguments.has("--fit"))
      throw InputError(log.where, "--fit needs the job that the log ran, but " + problem);
    problem.front() = static_cast<char>(std::toupper(problem.front()));
    warnings.add(
        ranks_by_ratio(log, spec.collective.op).holds(spec.group) ? "log-other-job" : "log-bus-factor",
        problem + '.', log.where);
  } else if (logged && (!logged->strided || spec.ranks < logged->ranks)) {
    warnings.add(
        "log-other-groups",
        "The log's other groups are left out, so they take no share of the links that they have in common.",
        log.where);
  } else if (logged && !logged->whole_list && !log.devices.empty()) {
    warnings.add("log-devices-cut",
                 fmt::format("The log lists only {}. By that and its bus bandwidth, it ran {}.",
                             format_count(log.devices.size(), "device"), spec.groups().text(spec.ranks)),
                 log.where);
  }
}

void fit_to_log(JobTimer& timer, const NcclLog& log, SizeTable& table) {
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
  const ScenarioSource source = open_scenario(arguments["SCENARIO"]);
  const std::optional<LoggedJob> logged = job_of(log, source, arguments);
  const std::optional<LoggedJob> to_run =
      logged ? std::optional(job_to_run(log, *logged, arguments)) : std::nullopt;
  JobTimer timer(load_scenario(with_one_collective(source, arguments, to_run), Depth::jobs, arguments.force));
  const CollectiveSpec spec = spec_of<CollectiveSpec>(*timer.job().work);
  SizeTable table{spec.collective.op, spec.group, divide_up(spec.ranks, timer.job().placement.gpus_per_host),
                  spec.ranks / spec.group};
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
    check_against_log(timer, log, logged, arguments, warnings);
    table.rows = compare_sizes(timer, timer.gpu(), log.rows);
    if (arguments.has("--fit")) fit_to_log(timer, log, table);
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
           {"--test", "N", "Which of that log's tests, counting from 1"},
           {"--fit", "", "Fit the GPU's figures to that log"}},
          {"closim collective meta-24k allreduce --ranks 128 -b 1M -e 8G -f 4",
           "closim collective my.yaml allreduce --compare all_reduce.log --fit"},
          run_collective};
}

}  // namespace closim::cli
