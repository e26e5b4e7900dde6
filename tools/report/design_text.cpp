// A design search's result, as a report and as JSON.
#include "tools/report/study_reports.hpp"

#include "base/format.hpp"
#include "tools/report/result_report.hpp"

namespace closim::inline report {

namespace {

constexpr std::array<std::string_view, 7> status_names = {"simulated", "over_cost", "over_power", "too_slow",
                                                          "bounded",   "failed",    "cannot_run"};

std::string ratios_text(const Design& design) {
  std::vector<std::string> ratios;
  ratios.reserve(design.ratios.size());
  for (const double ratio : design.ratios) ratios.push_back(format_ratio(ratio));
  return ratios.empty() ? "1:1" : fmt::format("{}", fmt::join(ratios, " then "));
}

std::string why_none(const DesignSpace& space) {
  if (space.designs.empty()) return "No design can be built with these choices.";
  const Design* nearest = nullptr;
  for (const Design& design : space.designs) {
    if (design.status == Design::Status::too_slow && design.slowdown() &&
        (nearest == nullptr || design.slowdown() < nearest->slowdown()))
      nearest = &design;
  }
  if (nearest != nullptr)
    return fmt::format("No design meets the limits. The least slowdown found is {:.3f}, at {}.",
                       nearest->slowdown().value_or(0), format_dollars(nearest->cost_usd));
  if (const auto barred = std::ranges::find(space.designs, Design::Status::cannot_run, &Design::status);
      barred != space.designs.end())
    return fmt::format(
        "No design can run. {}{}", barred->obstacle,
        space.spec.searches_layout ? "" : " --layout --free all searches for a layout that fits.");
  if (std::ranges::count(space.designs, Design::Status::failed, &Design::status) > 0)
    return "No design could be simulated.";
  return fmt::format("No design meets the limits. The least cost is {}, and the least power is {}.",
                     format_dollars(space.designs[0].cost_usd),
                     format_power(std::ranges::min(space.designs, {}, &Design::power_w).power_w));
}

std::string token_answer(const DesignResult& result) {
  const std::vector<Design>& designs = result.space.designs;
  const std::vector<std::size_t>& order = result.by_token_cost.order;
  const Design& best = designs[order.at(0)];
  const std::string margins = price_margins_text(
      result.by_token_cost, [&](std::size_t index) { return '(' + design_label(designs[index]) + ')'; });
  return fmt::format(
      "Tokens are cheapest with: {}. A million cost {}{}. Its network costs {} and draws {}, and the {} is "
      "{}.{}",
      design_label(best), token_cost_cell(best.economics),
      best.goodput ? ", at a goodput of " + format_percent(*best.goodput) : "", format_dollars(best.cost_usd),
      format_power(best.power_w), lowercase(result.time_name), format_seconds(best.time_s),
      margins.empty() ? "" : ' ' + margins);
}

std::string frontier_answer(const DesignResult& result) {
  const DesignSpec& spec = result.space.spec;
  const Design& chosen = result.space.designs[result.chosen.value()];
  const Design& fastest = result.space.designs[result.frontier.back()];
  const std::string rule =
      spec.most_slowdown ? "cheapest design within the limits"
      : spec.most_usd || spec.most_watts
          ? "fastest design within the limits"
          : fmt::format("cheapest design within {:g}% of the frontier's fastest", 100 * design_tolerance);
  std::string text =
      fmt::format("The {} is: {}. It costs {} and draws {}, and the {} is {}.", rule, design_label(chosen),
                  format_dollars(chosen.cost_usd), format_power(chosen.power_w), lowercase(result.time_name),
                  format_seconds(chosen.time_s));
  if (&fastest != &chosen && fastest.cost_usd > chosen.cost_usd)
    text += fmt::format(" Another {} would save {} of that time.",
                        format_dollars(fastest.cost_usd - chosen.cost_usd),
                        format_percent(1 - fastest.time_s / chosen.time_s));
  const std::vector<std::size_t>& by_tokens = result.by_token_cost.order;
  if (!by_tokens.empty() && result.space.designs[by_tokens[0]].economics.usd_per_million_tokens() <
                                chosen.economics.usd_per_million_tokens())
    text += fmt::format(
        " Another design makes tokens for {} a million, and --objective cost_per_token chooses it.",
        token_cost_cell(result.space.designs[by_tokens[0]].economics));
  return text;
}

std::string seeds_answer(const DesignResult& result) {
  const std::vector<Design>& designs = result.space.designs;
  const Design& chosen = designs[result.chosen.value()];
  if (chosen.seeds.count == 0) return {};
  std::vector<std::string> rivals;
  for (const Design& design : designs) {
    if (design.is_within_spread_of(chosen)) rivals.push_back('(' + design_label(design) + ')');
  }
  return rivals.empty() ? " Two more seeds for ECMP's hashes do not change its rank."
                        : fmt::format(" Its time and that of {} are within the spread of ECMP's seeds.",
                                      prose_list(rivals, "and"));
}

}  // namespace

std::string design_label(const Design& design) {
  return fmt::format("{}, {}, {}, {}, {}, {}", design.hardware,
                     design.groups > 0 ? "a Dragonfly+ of " + format_count(design.groups, "group")
                                       : format_count(design.tiers, "tier"),
                     ratios_text(design), format_count(design.planes, "plane"),
                     format_count(design.rails, "rail"), design.routing);
}

std::string design_answer(const DesignResult& result) {
  NamedOutcomes limited;
  for (const Design& design : result.space.designs) {
    if (design.has_limits()) limited.emplace_back(design_label(design), &design);
  }
  const bool service_fails = std::ranges::none_of(
      limited, [](const auto& each) { return each.second->tenants || each.second->meets_limits(); });
  if (!limited.empty() && (result.chosen ? result.space.only_has_limits() : service_fails))
    return limits_choice(limited);
  if (!result.chosen) return why_none(result.space);
  const Design& chosen = result.space.designs[*result.chosen];
  const bool by_tokens = result.space.spec.minimizes_token_cost && !result.by_token_cost.order.empty();
  const std::string worst =
      chosen.jobs.size() > 1 ? fmt::format(" The job that suffers most there is {}, which is slowed {:.2f}x.",
                                           worst_of(chosen.jobs).name, worst_of(chosen.jobs).slowdown)
                             : "";
  return (by_tokens ? token_answer(result) : frontier_answer(result)) + worst +
         (chosen.layout ? " Its layout is " + layout_label(*chosen.layout, chosen.layout_ranks) + '.' : "") +
         (chosen.has_limits() ? fmt::format(" It keeps {} of the requests within their limits.",
                                            format_percent(chosen.service.value().within_limits))
                              : "") +
         seeds_answer(result);
}

namespace {

std::string search_summary(const DesignResult& result) {
  constexpr std::array<std::string_view, status_names.size()> words = {"simulated",
                                                                       "over the cost limit",
                                                                       "over the power limit",
                                                                       "over the slowdown limit",
                                                                       "ruled out by a bound",
                                                                       "failed",
                                                                       "could not run"};
  const auto failed = std::ranges::find(result.space.designs, Design::Status::failed, &Design::status);
  std::vector<std::string> parts;
  for (std::size_t status = 0; status < words.size(); ++status) {
    const auto count =
        std::ranges::count(result.space.designs, static_cast<Design::Status>(status), &Design::status);
    const bool misses =
        static_cast<Design::Status>(status) == Design::Status::too_slow && !result.space.spec.most_slowdown;
    if (count > 0)
      parts.push_back(fmt::format("{} {}", count, misses ? "missed the requests' limits" : words.at(status)));
  }
  return fmt::format(
      "{} for {}: {}. {}{} Prices are indicative.{}", format_count(result.space.designs.size(), "design"),
      format_count(result.space.gpus(), "GPU"), prose_list(parts, "and"),
      result.space.unbuildable > 0
          ? fmt::format("{} could not be built. ", format_count(result.space.unbuildable, "other shape"))
          : "",
      result.space.scenario.tenants
          ? "The search stops at the first design that meets the limit, and samples little of one that is "
            "far over it."
      : result.space.only_has_limits() ? "The search stops at the first design that meets the limits."
                                       : fmt::format("A design joins the frontier if it is over {:g}% faster "
                                                     "than the cheaper ones there, or ties with one.",
                                                     100 * result.resolution),
      failed == result.space.designs.end() ? "" : " The first to fail gave: " + failed->error);
}

Table frontier_table(const DesignResult& result) {
  Cells cells = {{"Switch", "Tiers", "Ratios", "Planes", "Rails", "Routing", "Cost", "Power",
                  result.time_name, "Slowdown", "Goodput", "Million tokens", "Layout", ""}};
  for (std::size_t index = 0; index < result.space.designs.size(); ++index) {
    const Design& design = result.space.designs[index];
    if (!result.on_frontier(index) && index != result.chosen) continue;
    cells.push_back({design.hardware,
                     design.groups > 0 ? format_count(design.groups, "group") : std::to_string(design.tiers),
                     ratios_text(design), std::to_string(design.planes), std::to_string(design.rails),
                     design.routing, format_dollars(design.cost_usd), format_power(design.power_w),
                     judged_text(design),
                     design.jobs.empty()      ? ""
                     : design.jobs.size() > 1 ? worst_job_cell(design.jobs)
                                              : fmt::format("{:.3f}x", design.slowdown().value_or(1)),
                     design.goodput ? format_percent(*design.goodput) : "", token_cost_cell(design.economics),
                     design.layout ? layout_label(*design.layout, design.layout_ranks) : "",
                     index == result.chosen ? "chosen" : ""});
  }
  return Table("lrlrrlrrrrrrll", cells).without_empty_columns();
}

}  // namespace

Report design_report(const DesignResult& result) {
  Report report;
  report.terminal_text(wrap(design_answer(result), "")).blank_line();
  if (result.chosen) report.heading("The frontier").table(frontier_table(result)).blank_line();
  return report.paragraph(search_summary(result), "");
}

Json design_json(const DesignResult& result) {
  Json designs = Json::array();
  for (const Design& design : result.space.designs) {
    Json& json =
        designs.emplace_back(Json{{"set", design.settings},
                                  {"switch", design.hardware},
                                  {"tiers", design.tiers},
                                  {"oversubscription_per_tier", design.ratios},
                                  {"planes", design.planes},
                                  {"rails", design.rails},
                                  {"routing", design.routing},
                                  {"cost_usd", design.cost_usd},
                                  {"power_w", design.power_w},
                                  {"status", status_names.at(static_cast<std::size_t>(design.status))},
                                  {"on_frontier", result.on_frontier(designs.size())}});
    if (design.groups > 0) json["groups"] = design.groups;
    json["total_usd"] = design.economics.total_usd();
    if (design.tenants)
      json.update(Json{{"slowdown", design.judged_s}, {"tenants", fields_json(*design.tenants)}});
    if (design.was_timed() && !design.tenants) json["time_s"] = design.time_s;
    if (design.service) json["service"] = fields_json(*design.service);
    if (design.goodput) json["goodput"] = *design.goodput;
    if (const auto usd = design.economics.usd_per_million_tokens()) json["usd_per_million_tokens"] = *usd;
    if (design.seeds.count > 0)
      json.update(
          Json{{"least_s", design.seeds.least},
               {"most_s", design.seeds.most},
               {"within_spread", design.is_within_spread_of(result.space.designs[result.chosen.value()])}});
    if (!design.jobs.empty())
      json.update(
          Json{{"slowdown", worst_of(design.jobs).slowdown}, {"worst_job", worst_of(design.jobs).name}});
    if (!design.can_run()) json["reason"] = design.error + design.obstacle;
  }
  Json json = {{"resolution", result.resolution},
               {"chosen", nullptr},
               {"frontier", Json::array()},
               {"designs", designs}};
  for (const std::size_t index : result.frontier) json["frontier"].push_back(designs[index]);
  if (result.space.spec.minimizes_token_cost)
    json["price_margins"] = price_margins_json(result.by_token_cost);
  if (result.chosen) json["chosen"] = designs[*result.chosen];
  return json;
}

}  // namespace closim::inline report
