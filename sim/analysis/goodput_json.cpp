#include "sim/analysis/goodput_json.hpp"
#include "base/spread.hpp"

#include <nlohmann/json.hpp>

namespace closim::inline analysis {
namespace {

Json token_cost_json(const Economics& economics) {
  const std::optional<double> usd = economics.usd_per_million_tokens();
  return usd ? Json(*usd) : Json();
}

Json seconds_json(const PerTimeUse& seconds, TimeUse first) {
  Json json;
  for (auto use = static_cast<std::size_t>(first); use < seconds.size(); ++use)
    json[std::string(time_use_names.at(use)) + "_s"] = seconds.at(use);
  return json;
}

Json checkpoint_json(const JobGoodput& job) {
  return {{"checkpoint_interval_s", job.checkpoint_interval_s},
          {"checkpoint_stall_s", job.checkpoint_stall_s},
          {"checkpoint_bytes", number_json(job.checkpoint_bytes)},
          {"restart_time_s", job.restart_s}};
}

}  // namespace

Json economics_json(const Economics& economics) {
  Json json = {{"total_usd", economics.total_usd()}};
  for (const auto& [name, field] : economics_fields) json[std::string(name)] = number_json(economics.*field);
  json["usd_per_million_tokens"] = token_cost_json(economics);
  return json;
}

Json goodput_json(const Goodput& goodput, const Economics& economics) {
  const Spread seeds(goodput.ratios);
  Json json = {{"ratio", goodput.ratio},
               {"ratio_deviation", seeds.deviation},
               {"ratio_least", seeds.least},
               {"ratio_most", seeds.most},
               {"ratios", goodput.ratios},
               {"duration_s", goodput.duration_s},
               {"useful_s", goodput.time.seconds[TimeUse::useful]},
               {"lost", seconds_json(goodput.time.seconds, TimeUse::checkpoint)},
               {"interruptions", number_json(sum_of(goodput.interruptions))},
               {"failures", number_json(sum_of(goodput.failures))},
               {"tokens", number_json(goodput.tokens)},
               {"usd_per_million_tokens", token_cost_json(economics)}};
  if (goodput.range)
    json.update(Json{{"ratio_at_double_rates", goodput.range->first},
                     {"ratio_at_half_rates", goodput.range->second}});
  json.update(checkpoint_json(goodput.jobs.front()));
  for (const PartKind kind : part_kinds)
    json["by_part"][std::string(name_of(kind))] = {
        {"failures", number_json(goodput.failures[kind])},
        {"interruptions", number_json(goodput.interruptions[kind])},
        {"lost_s", goodput.time.lost_s[kind]}};
  json.update(Json{{"failed_hosts", number_json(goodput.failed_hosts)},
                   {"mean_hosts_down", goodput.mean_hosts_down},
                   {"most_hosts_down", number_json(goodput.most_hosts_down)},
                   {"spare_hosts", goodput.spare_hosts ? Json(*goodput.spare_hosts) : Json()},
                   {"added_hosts", goodput.added_hosts},
                   {"states", goodput.states},
                   {"timed_states", goodput.timed_states},
                   {"reuse_error", goodput.reuse_error},
                   {"remedies", Json::array()}});
  for (const GoodputRemedy& remedy : goodput.remedies)
    json["remedies"].push_back({{"remedy", remedy.name},
                                {"change", remedy.change},
                                {"set", remedy.settings},
                                {"ratio", remedy.ratio}});
  for (const JobGoodput& job : goodput.jobs) {
    json["jobs"].push_back({{"name", job.name},
                            {"ratio", job.ratio},
                            {"interruptions", number_json(job.interruptions)},
                            {"tokens", number_json(job.tokens)}});
    json["jobs"].back().update(checkpoint_json(job));
  }
  for (const PerTimeUse& slice : goodput.time.by_slice)
    json["slices"].push_back(seconds_json(slice, TimeUse::useful));
  return json;
}

}  // namespace closim::inline analysis
