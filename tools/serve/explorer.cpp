#include "tools/serve/explorer.hpp"

#include <fmt/core.h>
#include <chrono>

#include "base/format.hpp"
#include "base/yaml_writer.hpp"
#include "sim/remedies/what_if.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "tools/pages/result_page.hpp"
#include "tools/report/schema_documents.hpp"
#include "tools/serve/mig_answers.hpp"
#include "tools/serve/studies.hpp"

namespace closim::serve {
namespace {

constexpr std::size_t largest_draft = 1'000'000;
constexpr std::size_t most_kept_runs = 4;

// A stored result is edited as its scenario.
ScenarioText find_editable(const std::string& name) {
  ScenarioText found = find_scenario(name);
  Problems().attempt([&] {
    const ScenarioSource source =
        open_text(found.text, found.label, found.file, found.name, FileAccess::none);
    if (source.stored_result) found.text = write_yaml(source.document);
  });
  if (found.text.size() > largest_draft)
    throw InputError(
        {name},
        fmt::format(
            "the explorer edits scenarios of up to {}; move long lists into a file, or use closim run --html",
            format_bytes(largest_draft)));
  return found;
}

// What the controls and the lessons read.
Json facts_of(const Result& result) {
  const FabricSummary& fabric = result.fabric;
  return {{"gpus", fabric.gpus},
          {"switches", fabric.switches},
          {"tiers", fabric.tiers.size() - (fabric.sites.empty() ? 0 : 1)},
          {"planes", fabric.planes},
          {"oversubscription", fabric.tiers.front().oversubscription},
          {"transport", transport_names()[static_cast<std::size_t>(result.transport)]},
          {"routing", result.routing.used},
          {"time_s", result.jobs.empty() ? 0 : result.jobs[0].time.seconds()},
          {"slowdown", result.jobs.empty() ? 1 : result.worst_job()->slowdown()}};
}

Json marks_of(const Warnings& warnings) {
  Json marks = Json::array();
  for (const Warning& warning : warnings) marks.push_back(problem_json({warning.where, warning.text}));
  return marks;
}

struct Simulated {
  Result result;
  std::string_view verb;  // of the command that gives it
  std::string_view flags = {};
  std::string stuck = {};  // why the jobs cannot finish, if the fabric was sized for that reason
};

Simulated simulate_for(std::string_view kind, const ScenarioSource& source, Scenario& scenario,
                       const Observer& observer, Simulator& simulator) try {
  if (kind == "goodput") {
    Result result = simulator.run_goodput(scenario, observer);
    scenario.engine = EngineKind::flow;
    return {std::move(result), "goodput"};
  }
  if (scenario.jobs.empty()) return {simulator.size(scenario, observer, true), "size", " --explain"};
  Result result = simulator.run_jobs(scenario, observer);
  if (kind == "run") return {std::move(result), "run"};
  result.what_if = try_remedies(source, scenario, result, observer.progress("trying remedies"));
  return {std::move(result), "run", " --what-if"};
} catch (const StuckError& error) {
  if (scenario.faults.empty()) throw;
  // The map can still show the faults, and repair them.
  return {simulator.size(scenario, observer), "size", "", error.what()};
}

}  // namespace

Explorer::Explorer(ExplorerSpec spec)
    : spec_(std::move(spec)), given_(find_editable(spec_.scenario)), drafts_(given_.file) {
  // A mistake in --set is for the terminal to show.
  if (!spec_.settings.empty())
    static_cast<void>(drafts_.with_settings({given_.text, given_.name, {}, {}}, spec_.settings));
}

// A file is read again for each page, since the user may have changed it.
Json Explorer::opening() const {
  const std::string text = given_.file.empty() ? given_.text : find_editable(spec_.scenario).text;
  const Draft draft{text, given_.name, spec_.scenario == "-" ? "" : spec_.scenario, text};
  Json json = {
      {"draft", {{"text", text}, {"name", draft.name}, {"origin", draft.origin}, {"origin_text", text}}},
      {"key", given_.file.empty() ? given_.name : weakly_canonical(given_.file).string()},
      {"schema", json_schema(scenario_schema())}};
  if (!spec_.settings.empty()) json["with_settings"] = drafts_.with_settings(draft, spec_.settings);
  for (const EmbeddedFile& example : examples())
    json["examples"].push_back({{"name", example.name},
                                {"summary", summary_of(example)},
                                {"text", example.text},
                                {"gpus", read_scenario(open_example(example)).fabric.gpus()}});
  return json;
}

Json Explorer::simulate(const std::string& kind, const Draft& draft, const CancelFlag& cancel,
                        const OnProgress& on_progress) {
  const ScenarioSource source = drafts_.open(draft, cancel);
  Scenario scenario = load_scenario(kind == "goodput" ? source.with_section("operations") : source,
                                    Depth::jobs, spec_.forced);
  Observer observer = page_observer();
  observer.on_progress = on_progress;
  Simulator simulator;
  // A file that the scenario names may have changed since the last cluster was built.
  if (const std::scoped_lock lock(mutex_); !drafts_.names_files(scenario.inputs)) simulator = simulator_;
  Simulated simulated = simulate_for(kind, source, scenario, observer, simulator);
  Json reply = drafts_.command_for(simulated.verb, draft, scenario.inputs, simulated.flags);
  if (!simulated.stuck.empty()) reply["stuck"] = simulated.stuck;
  const auto run = std::make_shared<KeptRun>(std::move(scenario), std::move(simulated.result));
  reply.update(Json{{"run", keep(run, simulator)},
                    {"page", run->page().json()},
                    {"facts", facts_of(run->result())},
                    {"problems", marks_of(run->result().warnings)}});
  return reply;
}

std::string Explorer::keep(const std::shared_ptr<KeptRun>& run, const Simulator& simulator) {
  // A cluster's warnings point at lines, which the next edit may move.
  const bool reusable = std::ranges::none_of(simulator.cluster().warnings(),
                                             [](const Warning& warning) { return warning.where.line > 0; });
  // A page may outlive its server, so no other server's run has this id.
  std::string id = std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
  const std::scoped_lock lock(mutex_);
  simulator_ = reusable ? simulator : Simulator();
  runs_.emplace_front(id, run);
  runs_.resize(std::min(runs_.size(), most_kept_runs));
  return id;
}

std::shared_ptr<KeptRun> Explorer::find_run(const Json& body) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(runs_, body.at("run").get<std::string>(),
                                       [](const auto& entry) { return entry.first; });
  if (found == runs_.end()) throw ResultExpired();
  std::rotate(runs_.begin(), found, found + 1);
  return runs_.front().second;
}

WorkQueue::Work Explorer::work_for(const std::string& kind, const Json& body) {
  if (kind == "run" || kind == "what_if" || kind == "goodput")
    return [=, this, draft = Draft::from(body.at("draft"))](const CancelFlag& cancel,
                                                            const OnProgress& on_progress) {
      return simulate(kind, draft, cancel, on_progress);
    };
  if (kind == "sweep" || kind == "compare")
    return [=, this](const CancelFlag& cancel, const OnProgress& on_progress) {
      return (kind == "sweep" ? sweep_draft : compare_drafts)({drafts_, spec_.forced, cancel, on_progress},
                                                              body);
    };
  if (kind == "flows")
    return [run = find_run(body), link = body.at("link").get<std::string>()](const CancelFlag& cancel,
                                                                             const OnProgress& on_progress) {
      return Json{{"blocks", run->flows_on(link, cancel, on_progress)}};
    };
  if (kind == "intervals")
    return [run = find_run(body)](const CancelFlag& cancel, const OnProgress& on_progress) {
      run->count_intervals(cancel, on_progress);
      return Json::object();
    };
  return nullptr;
}

Json Explorer::answer(const std::string& request, const Json& body) {
  return or_error([&]() -> Json {
    if (request == "open") return opening();
    if (request == "wait") return queue_.wait(body.at("ticket"));
    if (request == "cancel") {
      queue_.cancel(body.at("ticket"));
      return Json::object();
    }
    if (request == "ask")
      return {{"answer", find_run(body)->answer(body.at("question").get<std::string>(),
                                                body.contains("interval")
                                                    ? std::optional(body["interval"].get<std::uint32_t>())
                                                    : std::nullopt)}};
    if (request == "set")
      return {{"text", drafts_.with_settings(Draft::from(body.at("draft")), body.at("settings"))}};
    if (request == "mig") return mig_of_host(drafts_.open(Draft::from(body.at("draft"))), body.at("host"));
    if (request == "mig_fit")
      return fit_slices(drafts_.open(Draft::from(body.at("draft"))), body.at("slices"));
    WorkQueue::Work work = work_for(request, body);
    return work ? Json{{"ticket", queue_.add(std::move(work))}} : Json();
  });
}

}  // namespace closim::serve
