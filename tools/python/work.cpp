#include "tools/python/work.hpp"

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "sim/analysis/link_meter.hpp"
#include "tools/report/result_report.hpp"

namespace closim::python {
namespace {

void locate_by_key(Value& value, const std::string& path) {
  value.key_where = {path};
  value.where = {path, 0, 0, value.where.key};
  std::size_t index = 0;
  for (Value& child : value.children) {
    locate_by_key(
        child, path + '.' + (value.kind == Value::Kind::list ? std::to_string(index) : shortened(child.key)));
    ++index;
  }
}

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

Reply ask(const std::string& command, std::vector<ScenarioSource> sources, const Extras& extras, Call& call) {
  const auto built = std::make_shared<Built>();
  if (extras.earlier) built->simulator = extras.earlier->simulator;
  Request request{.sources = std::move(sources),
                  .study = {.forced = call.forced, .folder = extras.out, .folder_at = {"out"}},
                  .cancel = call.cancel,
                  .simulator = &built->simulator,
                  .seeds = extras.seeds,
                  .settings = extras.settings};
  for (const auto& [key, json] : extras.axes) {
    Value values = parse_yaml(json, "--vary");
    values.relocate({"--vary " + key});
    request.axes.push_back(read_axis(key, values));
  }
  request.study.observer.on_main_pass = [&](const RunRecord& pass) { keep_link_loads(pass, *built); };
  Answer found;
  call.perform([&](const OnProgress& on_progress) {
    request.study.observer.on_progress = on_progress;
    found = answer(command, request);
  });
  Reply reply{.json = json_text(found.json, -1), .text = printable(found.text), .csv = valid_utf8(found.csv)};
  std::ranges::transform(found.warnings, std::back_inserter(reply.warnings), warning_text);
  built->scenario = std::move(found.scenario);
  if (found.result) reply.built = built;
  return reply;
}

FlowColumns list_flows(const Built& built, Call& call) {
  Scenario scenario = built.scenario;
  scenario.cancel = call.cancel;
  scenario.diagnose = false;
  if (scenario.engine == EngineKind::both) scenario.engine = EngineKind::flow;
  FlowColumns columns;
  for (const JobSpec& job : scenario.jobs) columns.job_names.push_back(valid_utf8(job.name));
  call.perform([&](const OnProgress& on_progress) {
    Observer observer{.on_progress = on_progress};
    observer.on_flow = [&](const FlowRecord& flow) {
      columns.job.push_back(flow.job.value);
      columns.source.push_back(flow.source);
      columns.destination.push_back(flow.destination);
      columns.bytes.push_back(flow.edge.bytes.value);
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
