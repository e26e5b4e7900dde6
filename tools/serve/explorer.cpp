#include "tools/serve/explorer.hpp"

#include "tools/report/listings.hpp"
#include "tools/serve/controls.hpp"
#include "tools/serve/saved_page.hpp"

namespace closim::serve {
namespace {

constexpr std::size_t largest_draft = 1'000'000;
constexpr std::size_t most_kept_runs = 4;
constexpr std::uint32_t most_sweep_points = 256;
constexpr std::size_t most_compared = 8;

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

// What the map and the lessons read.
Json facts_of(const Result& result) {
  const FabricSummary& fabric = result.fabric;
  return {{"gpus", fabric.gpus},
          {"switches", fabric.switches},
          {"planes", fabric.planes},
          {"oversubscription", fabric.tiers.front().oversubscription},
          {"tiers", fabric.tiers.size() - (fabric.sites.empty() ? 0 : 1)},
          {"top_cables", fabric.tiers.back().cables},
          {"time_s", result.jobs.empty() ? 0 : result.jobs[0].time.seconds()},
          {"slowdown", result.jobs.empty() ? 1 : result.worst_job()->slowdown}};
}

// A warning with no line of its own is marked at the jobs or at the fabric.
Json marks_of(const Warnings& warnings, const Value& document) {
  Json marks = Json::array();
  for (const Warning& warning : warnings) {
    const Value* const section = document.find(warning.where.key == "jobs" ? "jobs" : "fabric");
    const bool has_line = warning.where.line > 0 || section == nullptr;
    marks.push_back(problem_json({has_line ? warning.where : section->key_where, warning.text}));
  }
  return marks;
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

Json Explorer::simulate(const std::string& kind, const Draft& draft, Request request) {
  request.sources = {drafts_.open(draft)};
  const auto lists_any = [&](std::string_view key) {
    const Value* const list = request.sources[0].document.find(key);
    return list != nullptr && !list->children.empty();
  };
  Simulator simulator;
  request.simulator = &simulator;
  // A file that the scenario names may have changed since the last cluster was built.
  request.study.on_inputs = [&](const Paths& inputs) {
    const std::scoped_lock lock(mutex_);
    if (!drafts_.names_files(inputs)) simulator = simulator_;
  };
  std::string command = kind == "goodput" || kind == "tenants" ? kind : lists_any("jobs") ? "run" : "size";
  request.explain = command == "size";
  request.what_if = command == "run" && kind == "what_if";
  Json reply;
  Answer found;
  try {
    found = commands::answer(command, request);
  } catch (const StuckError& error) {
    if (!lists_any("faults")) throw;
    // The map can still show the faults, and repair them.
    reply["stuck"] = error.what();
    command = "size";
    request.what_if = false;
    found = commands::answer(command, request);
  }
  reply.update(drafts_.command_for(command, draft, found.scenario.inputs,
                                   request.explain   ? " --explain"
                                   : request.what_if ? " --what-if"
                                                     : ""));
  if (!found.chosen_yaml.empty())
    reply["worst_moment"] = drafts_.with_settings({found.chosen_yaml, draft.name, {}, {}}, {});
  const auto run = std::make_shared<KeptRun>(std::move(found.scenario), std::move(*found.result));
  reply.update(Json{{"run", keep(run, simulator)},
                    {"page", run->page().json()},
                    {"facts", facts_of(run->result())},
                    {"problems", marks_of(run->result().warnings, request.sources[0].document)}});
  return reply;
}

// The body has a draft, `vary` as the flag takes it, and a number of `seeds`. No folder is written.
Json Explorer::sweep(const Json& body, Request request) const {
  const Draft draft = Draft::from(body.at("draft"));
  request.sources = {drafts_.open(draft)};
  request.most_points = most_sweep_points;
  std::string flags;
  for (const std::string& axis : body.at("vary").get<std::vector<std::string>>()) {
    request.axes.push_back(parse_axis(axis, {"--vary"}));
    flags += " --vary " + shell_word(axis);
  }
  if (const auto seeds = body.value("seeds", 1U); seeds > 1) {
    request.seeds = seeds;
    flags += fmt::format(" --seeds {}", seeds);
  }
  Json reply;
  request.study.on_inputs = [&](const Paths& inputs) {
    reply = drafts_.command_for("sweep", draft, inputs, flags);
  };
  const Answer found = commands::answer("sweep", request);
  reply["page"] = found.page().json();
  return reply;
}

Json Explorer::compare(const Json& body, Request request) const {
  if (body.at("drafts").size() > most_compared)
    throw InputError({"closim serve"},
                     fmt::format("the explorer compares at most {} designs; remove some", most_compared));
  std::string command = "closim compare";
  for (const Json& json : body["drafts"]) {
    const Draft draft = Draft::from(json);
    request.sources.push_back(drafts_.open(draft));
    command += ' ' + shell_word(draft.label());
  }
  return {{"page", commands::answer("compare", request).page().json()},
          {"command", command},
          {"after_saving", true}};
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
  if (find_name(kind, {"run", "what_if", "goodput", "tenants", "sweep", "compare"}))
    return [=, this](const CancelFlag& cancel, const OnProgress& on_progress) {
      const Request request{
          .study = {.forced = spec_.forced, .observer = {on_progress}}, .cancel = cancel, .wants_page = true};
      if (kind == "sweep") return sweep(body, request);
      return kind == "compare" ? compare(body, request)
                               : simulate(kind, Draft::from(body.at("draft")), request);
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
    if (request == "save") {
      const std::shared_ptr<const KeptRun> run = body.contains("run") ? find_run(body) : nullptr;
      return {{"html", saved_page(run ? run->page().json() : body.at("page"),
                                  run ? run->page().map.get() : nullptr, body.at("command"))}};
    }
    if (request == "controls") return answer_controls(drafts_, body);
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
