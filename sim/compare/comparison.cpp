#include "sim/compare/comparison.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "sim/scenario/simulation.hpp"

namespace closim::inline compare {
namespace {

// The scenarios' names, unless two are the same. Then their files tell them apart, or else their places.
std::vector<std::string> distinct_names(const std::vector<ScenarioSource>& sources) {
  const auto name_each = [&](const auto& name_of_source) {
    std::vector<std::string> names;
    names.reserve(sources.size());
    for (const ScenarioSource& source : sources) names.push_back(name_of_source(source, names.size() + 1));
    return std::set(names.begin(), names.end()).size() == names.size() ? std::optional(names) : std::nullopt;
  };
  if (const auto names = name_each([](const ScenarioSource& source, std::size_t) { return source.label(); }))
    return *names;
  if (const auto names = name_each([](const ScenarioSource& source, std::size_t) {
        return source.file.empty() ? source.name : source.file.string();
      }))
    return *names;
  return name_each([](const ScenarioSource& source, std::size_t place) {
           return fmt::format("{}: {}", place, source.label());
         })
      .value();
}

// A stored result's other files, such as its traces, may be gone.
ScenarioSource with_only(ScenarioSource source, const Names& keys) {
  source.document.children.remove_if([&](const Value& part) { return !find_name(part.key, keys); });
  return source;
}

EconomicsSpec prices_of(const ScenarioSource& source) {
  return read_scenario(with_only(source, {"economics"}).with({"fabric.gpus=8"}, "compare")).economics;
}

std::optional<CabledPorts> cabled_ports_of(const ScenarioSource& source, bool forced,
                                           const ComparedResult& result, Warnings& warnings) {
  try {
    FabricSpec fabric =
        load_scenario(with_only(source, {"fabric", "network", "catalog"}), Depth::fabric, forced).fabric;
    fabric.hosts += result.added_hosts;
    Warnings ignored;
    return CabledPorts(build_topology(fabric, ignored));
  } catch (const InputError& error) {
    warnings.add("no-cables",
                 fmt::format("The cables of {} are not compared, since its fabric cannot be built again: {}",
                             quote(result.name), error.what()));
    return std::nullopt;
  }
}

void warn_of_unlike_results(Comparison& comparison) {
  std::set<bool> with_goodput;
  std::set<double> models;
  for (const ComparedResult& result : comparison.results) {
    if (result.healthy.tokens_per_s > 0) with_goodput.insert(result.has(Measure::goodput));
    comparison.versions.insert(json_text(result.json->value("closim_version", Json()), -1));
    if (result.parameters > 0) models.insert(result.parameters);
    for (const Json& warning : result.json->value("warnings", Json::array())) {
      if (warning.is_string())
        comparison.warnings.add("of-a-result",
                                fmt::format("{}: {}", result.name, warning.get<std::string>()));
    }
  }
  comparison.counts_failures = with_goodput == std::set{true};
  if (with_goodput.size() > 1)
    comparison.warnings.add("some-goodput",
                            "Only some of these count failures, so the cost of a token leaves them out of "
                            "all. Give each scenario 'operations'.");
  if (comparison.versions.size() > 1)
    comparison.warnings.add(
        "mixed-releases",
        fmt::format("These results come from different releases of closim, {}. 'closim run RESULT --json' "
                    "makes an old one again.",
                    prose_list(std::vector(comparison.versions.begin(), comparison.versions.end()), "and")));
  if (models.size() > 1)
    comparison.warnings.add("unlike-models",
                            "These train different models, so their tokens are not the same work.");
}

}  // namespace

std::optional<double> Comparison::value(std::size_t result, Measure measure) const {
  if (measure == Measure::token_cost) return results[result].economics.usd_per_million_tokens();
  return results[result].has(measure) ? std::optional(results[result].measures.at(measure).total())
                                      : std::nullopt;
}

Breakdown Comparison::gap(std::size_t result, Measure measure) const {
  Breakdown causes;
  if (!value(0, measure) || !value(result, measure)) return causes;
  if (measure != Measure::token_cost) {
    for (const auto& [name, amount] : results[result].measures.at(measure)) causes.add(name, amount);
    for (const auto& [name, amount] : results[0].measures.at(measure)) causes.add(name, -amount);
    return causes;
  }
  // The baseline turns into the result one figure at a time.
  Economics turned = results[0].economics;
  const Economics goal = results[result].economics;
  const auto turn = [&](const std::string& cause, double Economics::*figure, double to) {
    const double before = turned.usd_per_million_tokens().value();
    turned.*figure = to;
    causes.add(cause, turned.usd_per_million_tokens().value() - before);
  };
  turn("gpus", &Economics::gpus_usd, goal.gpus_usd);
  turn("network", &Economics::fabric_usd, goal.fabric_usd);
  turn("electricity", &Economics::energy_usd, goal.energy_usd);
  turn("years", &Economics::years, goal.years);
  turn("speed", &Economics::tokens_per_s,
       turned.tokens_per_s * (results[result].healthy.tokens_per_s / results[0].healthy.tokens_per_s));
  turn("goodput", &Economics::tokens_per_s, goal.tokens_per_s);
  return causes;
}

double Comparison::margin() const {
  return 1 - value(by_token_cost.order.at(0), Measure::token_cost).value() /
                 value(by_token_cost.order.at(1), Measure::token_cost).value();
}

bool Comparison::margin_is_within_spread() const {
  return counts_failures &&
         std::abs(margin()) < 2 * std::hypot(results[by_token_cost.order.at(0)].goodput_error,
                                             results[by_token_cost.order.at(1)].goodput_error);
}

std::optional<Comparison> compare_scenarios(const std::vector<ScenarioSource>& sources, Study& study) {
  const bool forced = study.options.forced;
  // An error in the last should not wait for the others' runs.
  std::vector<Scenario> scenarios(sources.size());
  Paths inputs;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    if (!sources[index].stored_result) scenarios[index] = load_scenario(sources[index], Depth::jobs, forced);
    if (scenarios[index].operations) scenarios[index].diagnose = false;
    inputs.push_back(sources[index].file);
    std::ranges::copy(scenarios[index].inputs, std::back_inserter(inputs));
  }
  study.begin("comparison", sources, inputs);
  const std::vector<std::string> names = distinct_names(sources);
  Comparison comparison;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const ScenarioSource& source = sources[index];
    const std::string key = fmt::format("scenario {}, {}", index + 1, source.label());
    if (!source.stored_result && study.leaves(index + 1, key)) continue;
    const Observer observer{[&](std::string_view stage, double done) {
      study.report_progress(fmt::format("{}, {}", names[index], stage), done);
    }};
    const auto simulate = [&] { return json_of(Simulator().run_operations(scenarios[index], observer)); };
    comparison.results.emplace_back(names[index],
                                    source.stored_result ? parse_json(*source.stored_result).value_or(Json())
                                                         : study.evaluate<Json>(key, simulate),
                                    prices_of(source),
                                    Location{source.file.empty() ? source.name : source.file.string()});
  }
  if (study.left > 0) return std::nullopt;
  warn_of_unlike_results(comparison);
  const std::optional<CabledPorts> last =
      cabled_ports_of(sources.back(), forced, comparison.results.back(), comparison.warnings);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    ComparedResult& result = comparison.results[index];
    const std::optional<CabledPorts> own =
        last && index + 1 < sources.size()
            ? cabled_ports_of(sources[index], forced, result, comparison.warnings)
            : std::nullopt;
    comparison.cables.push_back(last && own ? std::optional(own->changes_to(*last)) : std::nullopt);
    if (comparison.counts_failures) result.economics.tokens_per_s = result.tokens_per_s_after_failures;
  }
  const Contenders contenders = contenders_among(comparison.results, &Outcome::can_run);
  judge_by_worst_job(contenders);
  if (comparison.versions.size() == 1) comparison.by_token_cost = rank_by_token_cost(contenders);
  return comparison;
}

}  // namespace closim::inline compare
