#include "tools/commands/commands.hpp"

#include "base/format.hpp"
#include "base/machine.hpp"
#include "sim/remedies/what_if.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "sim/sweep/sweep_runner.hpp"
#include "tools/pages/pages.hpp"
#include "tools/report/result_report.hpp"
#include "tools/report/study_reports.hpp"

namespace closim::inline commands {
namespace {

Json with_head(const Value& document, const Warnings& warnings, const Json& fields) {
  Json json = json_head(document, warnings);
  json.update(fields);
  return json;
}

// For the commands that give one Result.
Answer answer_with(const ScenarioSource& source, Depth depth, Study& study,
                   const std::function<Result(const Scenario&)>& simulate) {
  Answer answer{.scenario = load_scenario(source, depth, study.options.forced)};
  study.begin("run", {&source, 1}, answer.scenario.inputs);
  answer.result = std::make_shared<Result>(simulate(answer.scenario));
  answer.json = json_of(*answer.result);
  answer.text = terminal_report(*answer.result);
  answer.warnings = answer.result->warnings;
  answer.page = [result = answer.result] { return result_page(*result); };
  return answer;
}

Answer answer_run(Request& request, Study& study) {
  return answer_with(request.sources[0], Depth::jobs, study, [&](const Scenario& scenario) {
    Result result = request.simulator->run_jobs(scenario, request.study.observer);
    if (request.what_if) result.what_if = try_remedies(request.sources[0], scenario, result, study);
    return result;
  });
}

Answer answer_size(Request& request, Study& study) {
  return answer_with(request.sources[0], Depth::routes, study, [&](const Scenario& scenario) {
    return request.simulator->size(scenario, request.study.observer, request.explain);
  });
}

Answer answer_goodput(Request& request, Study& study) {
  Answer answer = answer_with(request.sources[0].with_section("operations"), Depth::jobs, study,
                              [&](const Scenario& scenario) {
                                return request.simulator->run_goodput(scenario, request.study.observer);
                              });
  // Its steps are the flow engine's.
  answer.scenario.engine = EngineKind::flow;
  return answer;
}

Answer answer_tenants(Request& request, Study& study) {
  const ScenarioSource source = request.sources[0].with_section("tenants");
  Answer answer = answer_with(source, Depth::jobs, study, [&](const Scenario& scenario) {
    return request.simulator->run_tenants(scenario, request.study.observer);
  });
  if (const std::optional<WorstTenant>& worst = answer.result->tenants.value().worst) {
    Value written = source.document;
    resolve_as_read(written, answer.scenario.document);
    answer.chosen_yaml = fmt::format("{} tenants: the moment of the worst one\n{}", chosen_heading,
                                     write_yaml(worst->moment_of(written)));
  }
  return answer;
}

Answer answer_routes(Request& request, Study& study) {
  return answer_with(request.sources[0], Depth::routes, study, [&](const Scenario& scenario) {
    return grade_fabric(scenario, request.lfts, request.study.observer);
  });
}

// What all the points of a sweep have in common.
Json unswept(Value document, const SweepPlan& plan) {
  const auto remove = [&](const std::string& setting) {
    Problems().attempt(
        [&] { apply_override(document, setting.substr(0, setting.find('=')) + '=', "--vary"); });
  };
  for (const SweepAxis& axis : plan.axes) {
    if (axis.options.empty()) remove(axis.key);
    for (const auto& [name, settings] : axis.options) std::ranges::for_each(settings, remove);
  }
  return json_of(document);
}

Answer answer_sweep(Request& request, Study& study) {
  ScenarioSource& source = request.sources[0];
  const SweepPlan plan = plan_sweep(source.document, request.axes, request.seeds);
  if (plan.points() > request.most_points.value_or(plan.points()))
    throw InputError(
        {"--vary"},
        fmt::format(
            "the explorer sweeps at most {} points, and this has {}; give fewer values, or use closim sweep",
            request.most_points.value_or(0), plan.points()));
  const SweepTable table = run_sweep(source, plan, request.memory.value_or(machine_memory() / 2), study);
  Answer answer;
  std::size_t failed = 0;
  for (std::uint32_t point = 0; point < plan.points(); ++point)
    failed += !table.rows[point].error.empty() && (study.left == 0 || study.owns(point + 1)) ? 1 : 0;
  if (failed > 0)
    answer.failure =
        fmt::format("{} of {} failed", format_count(failed), format_count(plan.points(), "point"));
  if (study.left > 0) return answer;
  SweepSummary summary = summarize_sweep(table);
  answer.json = with_head(source.document, {}, sweep_json(table, summary));
  answer.text = sweep_text(summary);
  answer.csv = sweep_csv(table);
  answer.page = [name = source.label(), subject = unswept(source.document, plan),
                 summary = std::move(summary)] {
    Page page = sweep_page(name, summary);
    page.add_subject(scenario_summary(subject));
    return page;
  };
  if (const StudyFolder* const folder = study.folder()) folder->write("results.csv", answer.csv);
  return answer;
}

Answer answer_design(Request& request, Study& study) {
  const ScenarioSource source = request.sources[0].with_section("design");
  Scenario given = read_scenario(source);
  given.forced = request.study.forced;
  study.begin("design", {&source, 1}, given.inputs);
  const DesignResult result = search_designs(list_designs(source, given, study), study);
  if (study.left > 0) return {};
  Answer answer{design_json(result), design_report(result).text(), result.space.warnings};
  std::optional<Result> run;
  if (result.chosen) {
    // What is written is also read back, to show it with its defaults.
    const Design& chosen = result.space.designs[*result.chosen];
    ScenarioSource written = result.space.source.with(chosen.settings, "design");
    if (chosen.layout) written.document.remove({"layout"});
    const Scenario scenario = read_scenario(written);
    answer.warnings.add(check_scenario(scenario));
    answer.json["chosen"]["scenario"] = json_of(scenario.document);
    answer.chosen_yaml =
        fmt::format("{} design: {}\n{}", chosen_heading, design_label(chosen), write_yaml(written.document));
    if (request.wants_page)
      run = scenario.tenants ? Simulator().run_tenants(scenario, request.study.observer)
                             : simulate(scenario, request.study.observer);
  } else {
    answer.failure = "no design was chosen";
  }
  answer.page = [result, run = std::move(run)] { return design_page(result, run); };
  // The default search is no part of the scenario as it was given.
  if (request.sources[0].document.find("design") == nullptr) given.document.remove({"design"});
  answer.json = with_head(given.document, answer.warnings, answer.json);
  return answer;
}

Answer answer_layout(Request& request, Study& study) {
  const LayoutSpace space(request.sources[0]);
  if (!request.study.forced) require_memory(space.scenario(), Depth::routes);
  study.begin("layout", request.sources, space.scenario().inputs);
  const Cluster cluster(space.scenario());
  const LayoutResult result = search_layouts(space, cluster, {}, study);
  if (study.left > 0) return {};
  Answer answer{layout_json(space, result), layout_text(space, result, request.layouts_shown),
                space.scenario().warnings};
  answer.warnings.add(cluster.warnings());
  if (!result.layouts.empty()) {
    const TimedLayout& best = result.layouts.front();
    ScenarioSource chosen = space.source().with(best.settings, "layout");
    chosen.document.remove({"layout"});
    const Scenario scenario = read_scenario(chosen);
    place_jobs(cluster, scenario, answer.warnings);
    answer.json["chosen"]["scenario"] = json_of(scenario.document);
    resolve_as_read(chosen.document, scenario.document);
    answer.chosen_yaml =
        fmt::format("{} layout: {}\n{}", chosen_heading, layout_label(best.layout, space.training().ranks),
                    write_yaml(chosen.document));
  } else {
    answer.failure = "no layout was chosen";
  }
  answer.json = with_head(space.source().document, answer.warnings, answer.json);
  return answer;
}

Answer answer_compare(Request& request, Study& study) {
  std::vector<ScenarioSource>& sources = request.sources;
  if (sources.size() < 2)
    throw InputError({sources.empty() ? "compare" : sources[0].document.where.source},
                     "a comparison needs two or more; add another scenario or stored result");
  const bool only_prices = std::ranges::all_of(request.settings, [](const std::string& setting) {
    return find_name(setting.substr(0, setting.find_first_of(".=")), {"economics"}).has_value();
  });
  for (ScenarioSource& source : sources) {
    const auto stored = source.stored_result;
    source = source.with(request.settings, "--set");
    if (only_prices) source.stored_result = stored;
  }
  const std::optional<Comparison> comparison = compare_scenarios(sources, study);
  if (!comparison) return {};
  return {compare_json(*comparison), compare_report(*comparison).text(), comparison->warnings,
          [whole = *comparison] { return compare_page(whole); }};
}

}  // namespace

Answer answer(std::string_view command, Request request) {
  static const std::map<std::string_view, Answer (*)(Request&, Study&)> commands = {
      {"run", answer_run},       {"size", answer_size},       {"goodput", answer_goodput},
      {"routes", answer_routes}, {"sweep", answer_sweep},     {"design", answer_design},
      {"layout", answer_layout}, {"compare", answer_compare}, {"tenants", answer_tenants}};
  // A study reads its scenario many times, and a trace only once.
  const bool rereads = request.what_if || find_name(command, {"sweep", "design", "layout"});
  for (ScenarioSource& source : request.sources) {
    source.cancel = request.cancel;
    if (rereads) source.traces = std::make_shared<TraceCache>();
  }
  Simulator own;
  if (request.simulator == nullptr) request.simulator = &own;
  request.study.observer.views = request.wants_page;
  if (request.wants_page && request.study.observer.timeline_ranks == 0)
    request.study.observer.timeline_ranks = ranks_on_page;
  Study study(request.study);
  Answer answer = commands.at(command)(request, study);
  if (study.left == 0) return answer;
  return {
      .json = {{"points_left", study.left}},
      .text =
          command == "sweep"
              ? fmt::format(
                    "This shard is done. Other shards have {} left, and the last one writes the report.\n",
                    format_count(study.left, "point"))
              : "This shard is done. When the others are too, run the command without --shard for its "
                "answer.\n",
      .failure = answer.failure};
}

}  // namespace closim::inline commands
