#include "tools/python/work.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "sim/analysis/link_meter.hpp"
#include "sim/network/edge_router.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "tools/report/compare_text.hpp"
#include "tools/report/sweep_text.hpp"
#include "tools/report/terminal.hpp"

namespace closim::python {
namespace {

void locate_by_key(Value& value, const std::string& path) {
  value.key_where = {path};
  value.where = {path, 0, 0, value.where.key};
  for (std::size_t index = 0; Value & child : value.children)
    locate_by_key(
        child,
        path + '.' + (value.kind == Value::Kind::list ? std::to_string(index++) : shortened(child.key)));
}

Reply reply_with(const Json& json, const std::string& text, const Warnings& warnings) {
  Reply reply;
  reply.json = json_text(json, -1);
  reply.text = printable(text);
  std::ranges::transform(warnings, std::back_inserter(reply.warnings), warning_text);
  return reply;
}

Reply reply_with(const Answer& answer) { return reply_with(answer.json, answer.text, answer.warnings); }

void keep_link_loads(const RunRecord& pass, Built& built) {
  const LinkMeter meter(pass);
  for (const LinkId link : pass.cluster.fabric().links()) {
    built.link_bytes.push_back(meter.bytes(link));
    built.link_utilization.push_back(meter.utilization(link));
  }
}

}  // namespace

void Call::perform(const std::function<void(const OnProgress&)>& work) {
  with_threads(std::min(threads, most_threads), [&] {
    work([this](std::string_view stage, double done) {
      cancel.check();
      progress.update(stage, done);
    });
  });
}

ScenarioSource open_json(const std::string& json) {
  ScenarioSource source = open_text(json, "scenario", {}, "scenario");
  locate_by_key(source.document, "scenario");
  return source;
}

Reply simulate(Command command, ScenarioSource source, const Built* earlier, Call& call) {
  source.cancel = call.cancel;
  if (command == Command::goodput) source = source.with_section("operations");
  const auto built = std::make_shared<Built>();
  if (earlier != nullptr) built->simulator = earlier->simulator;
  Reply reply;
  call.perform([&](const OnProgress& on_progress) {
    built->scenario =
        load_scenario(source, command == Command::size ? Depth::routes : Depth::jobs, call.forced);
    Observer observer{.on_progress = on_progress};
    observer.on_main_pass = [&](const RunRecord& pass) { keep_link_loads(pass, *built); };
    Simulator& simulator = built->simulator;
    const Result result = command == Command::size  ? simulator.size(built->scenario, observer)
                          : command == Command::run ? simulator.run_jobs(built->scenario, observer)
                                                    : simulator.run_goodput(built->scenario, observer);
    reply = reply_with(json_of(result), terminal_report(result), result.warnings);
  });
  // Goodput's steps are the flow engine's.
  if (command == Command::goodput) built->scenario.engine = EngineKind::flow;
  reply.built = built;
  return reply;
}

Reply search_design(ScenarioSource source, Call& call) {
  source = source.with_section("design");
  source.cancel = call.cancel;
  Reply reply;
  call.perform([&](const OnProgress& on_progress) {
    Scenario given = read_scenario(source);
    given.forced = call.forced;
    reply = reply_with(answer_design(source, given, on_progress));
  });
  return reply;
}

Reply search_layout(ScenarioSource source, Call& call) {
  source.cancel = call.cancel;
  source.traces = std::make_shared<TraceCache>();
  Reply reply;
  call.perform([&](const OnProgress& on_progress) {
    const LayoutSpace space(source);
    if (!call.forced) require_memory(space.scenario(), Depth::routes);
    reply = reply_with(answer_layout(space, usual_layouts_shown, on_progress));
  });
  return reply;
}

Reply compare_sources(std::vector<ScenarioSource> sources, const std::vector<std::string>& settings,
                      Call& call) {
  for (ScenarioSource& source : sources) source.cancel = call.cancel;
  Reply reply;
  call.perform([&](const OnProgress& on_progress) {
    const Comparison comparison =
        compare_scenarios(sources_to_compare(sources, settings), call.forced, on_progress);
    reply = reply_with(compare_json(comparison), compare_report(comparison).text(), comparison.warnings);
  });
  return reply;
}

std::vector<std::string> sweep(ScenarioSource source,
                               const std::vector<std::pair<std::string, std::string>>& axes,
                               std::optional<std::uint32_t> seeds, const std::filesystem::path& out,
                               Call& call) {
  source.cancel = call.cancel;
  source.traces = std::make_shared<TraceCache>();
  std::vector<SweepAxis> varied;
  for (const auto& [key, json] : axes) {
    Value values = parse_yaml(json, "--vary");
    values.relocate({"--vary " + key});
    varied.push_back(read_axis(key, values));
  }
  const SweepPlan plan = plan_sweep(source.document, varied, seeds);
  SweepFolder folder(out, {"out"}, source, plan, find_inputs(source, plan));
  SweepTable table(plan);
  table.load(folder);
  std::vector<std::uint32_t> missing;
  for (std::uint32_t point = 0; point < plan.points(); ++point) {
    if (!table.rows[point].done) missing.push_back(point);
  }
  call.perform([&](const OnProgress& on_progress) {
    if (!missing.empty())
      run_sweep_here(source, plan, missing, store_in(folder), {}, call.forced, on_progress);
  });
  table.load(folder);
  folder.write("results.csv", sweep_csv(table));
  std::vector<std::string> errors;
  for (const SweepRow& row : table.rows) {
    if (!row.error.empty()) errors.push_back(printable(row.error));
  }
  return errors;
}

FlowColumns list_flows(const Built& built, Call& call) {
  Scenario scenario = built.scenario;
  scenario.cancel = call.cancel;
  scenario.diagnose = false;
  if (scenario.engine == EngineKind::both) scenario.engine = EngineKind::flow;
  FlowColumns columns;
  std::map<std::string, std::uint32_t, std::less<>> job_named;
  for (const JobSpec& job : scenario.jobs) {
    job_named.emplace(job.name, size32(columns.job_names));
    columns.job_names.push_back(valid_utf8(job.name));
  }
  call.perform([&](const OnProgress& on_progress) {
    Observer observer{.on_progress = on_progress};
    observer.on_flow = [&](const FlowRecord& flow) {
      columns.job.push_back(job_named.find(flow.job)->second);
      columns.source.push_back(flow.source);
      columns.destination.push_back(flow.destination);
      columns.bytes.push_back(flow.bytes.value);
      columns.start_s.push_back(flow.start.seconds());
      columns.finish_s.push_back(flow.finish.seconds());
      for (const LinkId link : flow.links) columns.links.push_back(link.value);
      columns.links_end.push_back(columns.links.size());
    };
    Simulator(built.simulator).run_jobs(scenario, observer);
  });
  return columns;
}

std::vector<NamedLink> find_path(const Built& built, std::int64_t source, std::int64_t destination) {
  const Cluster& cluster = built.simulator.cluster();
  const auto gpu = [&](std::int64_t number, const std::string& name) {
    const std::uint32_t gpus = cluster.fabric().physical_gpus();
    if (number < 0 || number >= gpus)
      throw InputError({name}, fmt::format("there is no GPU {}; give one from 0 to {}", number, gpus - 1));
    return GpuId{static_cast<std::uint32_t>(number)};
  };
  Edge edge{gpu(source, "source"), gpu(destination, "destination"), Bytes{1}};
  edge.exit = Exit::pxn;
  const EdgeRouter router(*cluster.routes().router, cluster.spec().network, cluster.spec().seed);
  for (std::uint32_t stripe = 0; stripe < router.stripes(edge); ++stripe) {
    std::vector<LinkId> links;
    if (!router.append_path(edge, stripe, links)) continue;
    std::vector<NamedLink> path(links.size());
    std::ranges::transform(links, path.begin(),
                           [&](LinkId link) { return name_link(cluster.fabric(), link); });
    return path;
  }
  throw StuckError(router.explain(edge));
}

}  // namespace closim::python
