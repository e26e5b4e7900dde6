// A search for a layout, as text and as JSON.
#include "tools/report/study_reports.hpp"

#include "base/format.hpp"

namespace closim::inline report {
namespace {

std::string value_of(const Layout& layout, LayoutKey key) { return layout_value_text(key, layout[key]); }

std::uint32_t replicas_of(const Layout& layout, std::uint32_t ranks) {
  return ranks / layout[LayoutKey::tp] / layout[LayoutKey::cp] / layout[LayoutKey::pp];
}

// The part of the step that is longest beside the best layout's.
std::string why_slower(const TrainingOutcome& outcome, const TrainingOutcome& best) {
  if (outcome.step_time_s == best.step_time_s) return "a tie";
  std::pair<double, std::string> most =
      std::max(std::pair<double, std::string>(outcome.compute_s - best.compute_s, "compute"),
               {outcome.bubble_s - best.bubble_s, "bubble"});
  for (std::size_t purpose = 0; purpose < purpose_names.size(); ++purpose)
    most = std::max(most, {outcome.exposed_s.at(purpose) - best.exposed_s.at(purpose),
                           fmt::format("{} traffic", purpose_names.at(purpose))});
  return fmt::format("{:+.2f}%, most of it {}", 100 * (outcome.step_time_s / best.step_time_s - 1),
                     most.second);
}

std::size_t count_faster(const LayoutResult& result, const TrainingOutcome& outcome) {
  return static_cast<std::size_t>(std::ranges::count_if(result.layouts, [&](const TimedLayout& timed) {
    return timed.step.step_time_s < outcome.step_time_s;
  }));
}

std::string layout_answer(const LayoutSpace& space, const LayoutResult& result) {
  const TrainingSpec& job = space.training();
  if (result.layouts.empty() && result.counts.too_large > 0)
    return fmt::format("No layout fits. A GPU has {}, and the smallest needs {}.",
                       format_bytes(result.gpu_memory_bytes), format_bytes(result.least_memory_bytes));
  if (result.layouts.empty())
    return fmt::format("No layout of {} suits a batch of {}, with the keys that are fixed.",
                       format_count(job.ranks, "GPU"), format_count(job.global_batch, "sequence"));
  const TrainingOutcome& best = result.layouts.front().step;
  std::string text =
      fmt::format("The fastest layout{} of {}, at a batch of {}, is: {}. A step takes {}, at {} MFU.",
                  result.counts.left > 0 ? " found" : "", format_count(job.ranks, "GPU"),
                  format_count(job.global_batch), layout_label(result.layouts.front().layout, job.ranks),
                  format_seconds(best.step_time_s), format_percent(best.mfu));
  if (result.given_memory_bytes > result.gpu_memory_bytes)
    return text + fmt::format(" As it is written, the job needs {} of a GPU's {}.",
                              format_bytes(result.given_memory_bytes), format_bytes(result.gpu_memory_bytes));
  if (!result.given) return text;
  if (count_faster(result, *result.given) == 0) return text + " None beats the job as it is written.";
  return text + fmt::format(" As it is written, the job takes {}: {}.",
                            format_seconds(result.given->step_time_s), why_slower(*result.given, best));
}

std::string search_account(const LayoutSpace& space, const LayoutResult& result) {
  const LayoutCounts& counts = result.counts;
  Table table("rl");
  const auto add = [&](std::uint64_t count, const std::string& fate) {
    if (count > 0) table.add({format_count(count), fate});
  };
  add(counts.simulated, "were simulated");
  add(counts.too_large, "do not fit in a GPU's " + format_bytes(result.gpu_memory_bytes));
  add(counts.compute_bound, "would be slower even if every message arrived at once");
  add(counts.pipeline_bound, "would be slower even if one pipeline had the fabric to itself");
  add(counts.needless_recompute, "recompute more than their memory needs");
  add(counts.failed, "cannot run. The first says: " + result.first_failure);
  if (result.least_bound_left_s && !result.layouts.empty())
    add(counts.left, fmt::format("were left, and could be at most {} faster. --simulations tries more",
                                 format_percent(1 - *result.least_bound_left_s /
                                                        result.layouts.front().step.step_time_s)));
  Names fixed;
  for (std::size_t key = 0; key < layout_key_names.size(); ++key) {
    if (space.is_fixed(static_cast<LayoutKey>(key))) fixed.push_back(layout_key_names.at(key));
  }
  return (table.text().empty() ? "" : "Of the layouts,\n" + table.text()) +
         (result.seeds_untried
              ? "Another seed for ECMP's hashes could swap the first two. Try --set seed=2.\n"
              : "") +
         (fixed.empty() ? ""
                        : wrap(fmt::format("The job fixes {}. --free all searches those too.",
                                           prose_list(fixed, "and")),
                               ""));
}

}  // namespace

std::string layout_label(const Layout& layout, std::uint32_t ranks) {
  using enum LayoutKey;
  std::vector<std::string> parts;
  const auto add = [&](LayoutKey key, bool notable) {
    if (notable)
      parts.push_back(
          fmt::format("{} {}", layout_key_names.at(static_cast<std::size_t>(key)), value_of(layout, key)));
  };
  const Layout plain = layout_of(TrainingSpec());
  for (const LayoutKey key : {tp, cp, pp, ep}) add(key, layout[key] > 1);
  add(expert_tp, layout[expert_tp] != layout[tp]);
  parts.push_back(fmt::format("dp {}", replicas_of(layout, ranks)));
  if (layout[pp] > 1)
    parts.push_back(value_of(layout, schedule) +
                    (layout[virtual_stages] > 1 ? " x" + value_of(layout, virtual_stages) : ""));
  for (const LayoutKey key : {micro_batch, zero, shard, recompute}) add(key, layout[key] != plain[key]);
  if (layout[expert_overlap] != 0) parts.emplace_back("expert overlap");
  if (layout[rank_order] != plain[rank_order]) parts.push_back(value_of(layout, rank_order));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string layout_text(const LayoutSpace& space, const LayoutResult& result, std::size_t shown) {
  Table table("rlrrrl", {{"", "Layout", "Step time", "MFU", "Memory", "Why it is slower"}});
  std::string flags;
  for (std::size_t rank = 0; rank < std::min(shown, result.layouts.size()); ++rank) {
    const TimedLayout& timed = result.layouts[rank];
    const TimedLayout& best = result.layouts.front();
    table.add({std::to_string(rank + 1), layout_label(timed.layout, space.training().ranks),
               format_seconds(timed.step.step_time_s), format_percent(timed.step.mfu),
               format_bytes(timed.step.memory_bytes),
               rank == 0                         ? ""
               : timed.is_within_spread_of(best) ? "within the spread of ECMP's seeds"
                                                 : why_slower(timed.step, best.step)});
    flags += fmt::format("  {}  {}\n", rank + 1, set_flags(timed.settings));
  }
  return fmt::format("{}\n{}{}", wrap(layout_answer(space, result), ""),
                     flags.empty() ? "" : fmt::format("{}\nFlags\n{}\n", table.text(), flags),
                     search_account(space, result));
}

Json layout_json(const LayoutSpace& space, const LayoutResult& result) {
  const std::uint32_t ranks = space.training().ranks;
  Json layouts = Json::array();
  for (const TimedLayout& timed : result.layouts) {
    Json& json =
        layouts.emplace_back(Json{{"set", timed.settings}, {"dp", replicas_of(timed.layout, ranks)}});
    for (std::size_t key = 0; key < layout_key_names.size(); ++key) {
      const std::string text = value_of(timed.layout, static_cast<LayoutKey>(key));
      json[std::string(layout_key_names.at(key))] = text.empty() ? Json() : parse_json(text).value_or(text);
    }
    json.update(fields_json(timed.step));
    json["lower_bound_s"] = timed.lower_bound_s;
    if (timed.seeds.count > 0)
      json.update(Json{{"least_s", timed.seeds.least},
                       {"most_s", timed.seeds.most},
                       {"within_spread", timed.is_within_spread_of(result.layouts.front())}});
  }
  Json json = {{"job", space.job().value},
               {"ranks", ranks},
               {"global_batch", space.training().global_batch},
               {"chosen", layouts.empty() ? Json() : layouts[0]},
               {"layouts", layouts},
               {"counts", fields_json(result.counts)}};
  if (result.least_bound_left_s) json["least_bound_left_s"] = *result.least_bound_left_s;
  if (space.given())
    json["given"] = {{"memory_bytes", std::llround(result.given_memory_bytes)},
                     {"fits", result.given_memory_bytes <= result.gpu_memory_bytes}};
  if (result.given)
    json["given"].update(Json{{"step_time_s", result.given->step_time_s},
                              {"faster_layouts", count_faster(result, *result.given)}});
  return json;
}

}  // namespace closim::inline report
