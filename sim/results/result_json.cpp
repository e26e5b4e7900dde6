#include "sim/results/result_json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace closim {
namespace {

constexpr int result_schema = 1;

Json whole_bytes(double bytes) { return bytes < 9e18 ? Json(std::llround(bytes)) : Json(bytes); }

template <class Part>
Json per_tier(const FabricSummary& fabric, Part TierSummary::*part) {
  Json list = Json::array();
  for (const TierSummary& tier : fabric.tiers) list.push_back(tier.*part);
  return list;
}

Json fabric_json(const FabricSummary& fabric) {
  return {{"gpus", fabric.gpus},
          {"hosts", fabric.hosts},
          {"racks", fabric.racks},
          {"tiers", fabric.tiers.size()},
          {"planes", fabric.planes},
          {"rails", fabric.rails},
          {"switches", fabric.total(&TierSummary::switches)},
          {"switches_per_tier", per_tier(fabric, &TierSummary::switches)},
          {"cables", fabric.total(&TierSummary::cables)},
          {"cables_per_tier", per_tier(fabric, &TierSummary::cables)},
          {"oversubscription_per_tier", per_tier(fabric, &TierSummary::oversubscription)}};
}

void add_training(Json& job, const TrainingOutcome& training) {
  Json exposed = Json::object();
  for (std::size_t purpose = 0; purpose < static_cast<std::size_t>(Purpose::collective); ++purpose) {
    exposed[std::string(purpose_names.at(purpose)) + "_s"] = training.exposed_s.at(purpose);
  }
  job.update(Json{{"step_time_s", training.step_time_s},
                  {"mfu", training.mfu},
                  {"tflops_per_gpu", training.tflops_per_gpu},
                  {"tokens_per_s", training.tokens_per_s},
                  {"compute_s", training.compute_s},
                  {"bubble_s", training.bubble_s},
                  {"exposed", exposed}});
}

Json job_json(const JobResult& job) {
  Json json = {{"name", job.name},
               {"kind", job.kind},
               {"ranks", job.ranks},
               {"start_s", job.start.seconds()},
               {"time_s", job.time.seconds()},
               {"uncontended_time_s", job.uncontended_time.seconds()},
               {"slowdown", job.slowdown()}};
  if (job.training) add_training(json, *job.training);
  if (job.collective) {
    json.update(Json{{"algorithm", job.collective->algorithm},
                     {"algbw_gbyte_s", job.collective->algbw_gbyte_s},
                     {"busbw_gbyte_s", job.collective->busbw_gbyte_s}});
  }
  return json;
}

Json tier_json(const TierLoad& tier) {
  return {{"name", tier.name},
          {"bytes", whole_bytes(tier.bytes)},
          {"mean_utilization", tier.mean_utilization},
          {"max_utilization", tier.max_utilization},
          {"delay_share", tier.delay_share}};
}

Json link_json(const HotLink& hot) {
  Json traffic = Json::array();
  for (const HotLink::Traffic& part : hot.traffic) {
    traffic.push_back({{"job", part.job}, {"kind", part.purpose}, {"bytes", whole_bytes(part.bytes)}});
  }
  return {{"link", hot.load.link.value},
          {"from", hot.load.from},
          {"to", hot.load.to},
          {"gbps", hot.load.speed.gbps()},
          {"bytes", whole_bytes(hot.load.bytes)},
          {"utilization", hot.load.utilization},
          {"traffic", traffic}};
}

Json congestion_json(const Congestion& congestion) {
  Json tiers = Json::array();
  for (const TierLoad& tier : congestion.tiers) {
    tiers.push_back({{"tier", tiers.size()}});
    tiers.back().update(tier_json(tier));
  }
  Json links = Json::array();
  for (const HotLink& hot : congestion.hottest_links) links.push_back(link_json(hot));
  return {{"tiers", tiers}, {"nvlink", tier_json(congestion.nvlink)}, {"hottest_links", links}};
}

}  // namespace

std::string_view closim_version() { return CLOSIM_VERSION; }

Json json_of(const Value& document) {
  switch (document.kind) {
    case Value::Kind::empty: return nullptr;
    case Value::Kind::text: return document.text;
    case Value::Kind::number:
    case Value::Kind::flag: return Json::parse(document.text);
    case Value::Kind::list:
    case Value::Kind::mapping: break;
  }
  Json json = document.kind == Value::Kind::list ? Json::array() : Json::object();
  for (const Value& child : document.children) {
    (json.is_array() ? json.emplace_back() : json[child.key]) = json_of(child);
  }
  return json;
}

Json json_of(const Result& result) {
  Json json = {{"schema", result_schema},
               {"closim_version", closim_version()},
               {"scenario", json_of(result.scenario)},
               {"warnings", result.warnings},
               {"fabric", fabric_json(result.fabric)},
               {"bisection",
                {{"lower_gbps", result.bisection.lower_gbps},
                 {"upper_gbps", result.bisection.upper_gbps},
                 {"ratio", result.bisection.ratio()},
                 {"effective_ratio", result.effective_bisection}}},
               {"routing", {{"requested", result.routing.requested}, {"used", result.routing.used}}},
               {"jobs", Json::array()}};
  if (result.routing.lids > 0) json["routing"]["lids"] = result.routing.lids;
  for (const JobResult& job : result.jobs) json["jobs"].push_back(job_json(job));
  if (result.congestion) json["congestion"] = congestion_json(*result.congestion);
  json["run"] = {{"threads", result.run.threads},   {"wall_s", result.run.wall_s},
                 {"engine_s", result.run.engine_s}, {"peak_rss_bytes", result.run.peak_rss_bytes},
                 {"events", result.run.events},     {"flows", result.run.flows}};
  return json;
}

}  // namespace closim
