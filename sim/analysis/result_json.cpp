#include "sim/analysis/result_json.hpp"
#include "base/json_file.hpp"
#include "sim/analysis/goodput_json.hpp"
#include "sim/analysis/obstacles.hpp"

#include <fmt/core.h>
#include <cmath>
#include <nlohmann/json.hpp>

namespace closim::inline analysis {
namespace {

constexpr int result_schema = 1;

Json whole_bytes(double bytes) { return bytes < 9e18 ? Json(std::llround(bytes)) : Json(bytes); }

template <class Part>
Json per_tier(const FabricSummary& fabric, Part TierSummary::*part) {
  Json list = Json::array();
  for (const TierSummary& tier : fabric.tiers) list.push_back(tier.*part);
  return list;
}

Json sites_json(const std::vector<SiteSummary>& sites) {
  Json list = Json::array();
  for (const SiteSummary& site : sites)
    list.push_back({{"gpus", site.gpus},
                    {"hosts", site.hosts},
                    {"gpu", site.gpu},
                    {"tiers", site.tiers},
                    {"switches", site.switches},
                    {"links", site.links},
                    {"link_gbps", site.link_speed.gbps()},
                    {"oversubscription", site.oversubscription},
                    {"distance_km", site.distance_km},
                    {"round_trip_s", site.round_trip.seconds()},
                    {"window_bytes", site.window.value},
                    {"border_buffer_bytes", site.border_buffer.value}});
  return list;
}

Json fabric_json(const FabricSummary& fabric) {
  Json cables = per_tier(fabric, &TierSummary::cables);
  Json bill = Json::array();
  for (const BillLine& line : fabric.bill.lines)
    bill.push_back({{"network", line.network},
                    {"kind", line.kind},
                    {"item", line.item},
                    {"count", line.count},
                    {"length_m", line.length_m},
                    {"cost_usd", line.usd},
                    {"power_w", line.watts}});
  if (fabric.cables_across > 0) cables.push_back(fabric.cables_across);
  return {{"gpus", fabric.gpus},
          {"hosts", fabric.hosts},
          {"racks", fabric.racks},
          {"tiers", fabric.tiers.size()},
          {"planes", fabric.planes},
          {"rails", fabric.rails},
          {"adapters", fabric.adapters},
          {"adapter_ports", fabric.adapter_ports},
          {"aggregation_nodes", fabric.aggregation_nodes},
          {"storage_ports", fabric.storage_ports},
          {"storage_gbps", fabric.storage_gbps},
          {"switches", fabric.switches},
          {"switches_per_tier", per_tier(fabric, &TierSummary::switches)},
          {"cables", fabric.cables},
          {"cables_per_tier", cables},
          {"oversubscription_per_tier", per_tier(fabric, &TierSummary::oversubscription)},
          {"transceivers", fabric.bill.transceivers()},
          {"sites", std::max<std::size_t>(fabric.sites.size(), 1)},
          {"per_site", sites_json(fabric.sites)},
          {"pods", fabric.pods},
          {"cables_per_pod", fabric.cables_per_pod},
          {"network_racks", fabric.bill.network_racks},
          {"rows", fabric.rows},
          {"halls", fabric.halls},
          {"longest_cable_m", fabric.bill.longest_cable_m},
          {"cost_usd", fabric.bill.usd()},
          {"power_w", fabric.bill.watts()},
          {"cost_per_gpu_usd", fabric.bill.usd() / fabric.gpus},
          {"power_per_gpu_w", fabric.bill.watts() / fabric.gpus},
          {"host_power_w", fabric.host_power_w},
          {"prices", "indicative"},
          {"bill", bill}};
}

Json bisection_json(const BisectionSummary& bisection) {
  return {{"lower_gbps", bisection.lower_gbps},
          {"upper_gbps", bisection.upper_gbps},
          {"ratio", bisection.ratio()},
          {"effective_ratio", bisection.effective_ratio}};
}

Json loop_json(const std::vector<NamedLink>& links) {
  Json json = Json::array();
  for (const NamedLink& link : links)
    json.push_back({{"link", link.link.value}, {"from", link.from}, {"port", link.port}, {"to", link.to}});
  return json;
}

Json routing_json(const RoutingSummary& routing, const std::optional<RouteReport>& report) {
  Json json = {{"requested", routing.requested}, {"used", routing.used}};
  if (routing.lids > 0) json.update(Json{{"lids", routing.lids}, {"virtual_lanes", routing.lanes}});
  if (!report) return json;
  const RouteGrade& grade = report->grade;
  json.update(Json{{"edge_forwarding_index", number_json(grade.edge_forwarding_index)},
                   {"worst_shift_load", number_json(grade.worst_shift_load)},
                   {"shifts", grade.shifts},
                   {"shifts_tried", grade.shifts_tried},
                   {"max_hops", grade.max_hops},
                   {"pairs", grade.pairs},
                   {"unrouted_pairs", grade.unrouted_pairs},
                   {"deadlock_free", report->deadlock_free},
                   {"credit_loop", loop_json(report->credit_loop)},
                   {"forwarding_loop", loop_json(report->forwarding_loop)}});
  return json;
}

Json faults_json(const FaultSummary& faults, bool with_bisection) {
  Json json = {{"worst_at_s", faults.worst_moment.seconds()},
               {"cables_down", faults.cables_down},
               {"cables_slowed", faults.cables_slowed},
               {"switches_down", faults.switches_down}};
  if (with_bisection) json["healthy_bisection"] = bisection_json(faults.healthy_bisection);
  return json;
}

Json load_json(const LinkLoad& load) {
  return {{"link", load.link.value},
          {"from", load.from},
          {"to", load.to},
          {"gbps", load.speed.gbps()},
          {"bytes", whole_bytes(load.bytes)},
          {"utilization", load.utilization}};
}

Json trace_json(const TraceCounts& counts) {
  const auto tally = [](const TraceCounts::Tally& part) {
    return Json{{"count", part.count}, {"bytes", part.bytes.value}};
  };
  Json collectives = Json::object();
  for (const auto& [op, part] : counts.collectives) collectives[std::string(name_of(op))] = tally(part);
  return {
      {"nodes", counts.nodes},       {"host_nodes", counts.host_nodes}, {"dependencies", counts.dependencies},
      {"computes", counts.computes}, {"sends", tally(counts.sends)},    {"receives", tally(counts.receives)},
      {"collectives", collectives}};
}

Json lost_json(const LostTime& lost) {
  Json json = {{"best_time_s", lost.best.seconds()},      {"lost_s", lost.total().seconds()},
               {"capacity_s", lost.capacity.seconds()},   {"collisions_s", lost.collisions.seconds()},
               {"placement_s", lost.placement.seconds()}, {"faults_s", lost.faults.seconds()},
               {"queues_s", lost.queues.seconds()},       {"stragglers_s", lost.stragglers.seconds()}};
  if (lost.slower_spread) json["slower_spread_s"] = lost.slower_spread->seconds();
  if (lost.slower_packed) json["slower_packed_s"] = lost.slower_packed->seconds();
  if (lost.packets_sooner) json["packets_sooner_s"] = lost.packets_sooner->seconds();
  if (lost.between_sites)
    json["capacity_parts"] = {{"between_sites_s", lost.between_sites->seconds()},
                              {"within_sites_s", (lost.capacity - *lost.between_sites).seconds()}};
  return json;
}

Json critical_json(const CriticalTraffic& traffic) {
  Json json = {{"kind", traffic.purpose}, {"delay_s", traffic.delay_s}};
  if (!traffic.op.empty())
    json.update(Json{{"op", traffic.op}, {"bytes", traffic.size.value}, {"op_delay_s", traffic.longest_s}});
  if (!traffic.algorithm.empty()) json["algorithm"] = traffic.algorithm;
  if (traffic.link) json.update(loop_json({*traffic.link})[0]);
  return json;
}

Json what_if_json(const std::vector<Remedy>& remedies, const Result& result) {
  Json list = Json::array();
  for (const Remedy& remedy : remedies) {
    Json jobs = Json::array();
    for (std::size_t i = 0; i < remedy.times.size(); ++i)
      jobs.push_back({{"time_s", remedy.times[i].seconds()},
                      {"gain_s", (result.jobs[i].time - remedy.times[i]).seconds()}});
    list.push_back({{"remedy", remedy.name},
                    {"set", remedy.settings},
                    {"cost_usd", remedy.cost_usd},
                    {"added_gpus", remedy.added_gpus},
                    {"jobs", jobs}});
  }
  return list;
}

Json job_json(const JobResult& job) {
  Json json = {{"name", job.name},
               {"kind", job.kind},
               {"ranks", job.ranks},
               {"start_s", job.start.seconds()},
               {"time_s", job.time.seconds()},
               {"uncontended_time_s", job.uncontended_time.seconds()},
               {"slowdown", job.slowdown()}};
  if (job.background) json["background"] = true;
  if (job.healthy_time) json["healthy_time_s"] = job.healthy_time->seconds();
  if (!job.slow_gpus.empty()) json["slow_gpus"] = job.slow_gpus;
  if (job.lost) json["diagnosis"] = lost_json(*job.lost);
  json["critical_path"] = Json::array();
  for (const CriticalTraffic& traffic : job.critical_path)
    json["critical_path"].push_back(critical_json(traffic));
  if (job.training) json.update(training_json(*job.training));
  if (job.collective) {
    json.update(Json{{"algorithm", job.collective->algorithm},
                     {"protocol", job.collective->protocol},
                     {"algbw_gbyte_s", job.collective->algbw_gbyte_s},
                     {"busbw_gbyte_s", job.collective->busbw_gbyte_s}});
  }
  if (job.trace) json["trace"] = trace_json(*job.trace);
  if (const std::optional<JobTraffic>& traffic = job.traffic) {
    json.update(Json{{"wire_bytes", whole_bytes(traffic->wire_bytes)},
                     {"sent_bytes", whole_bytes(traffic->sent_bytes)},
                     {"received_bytes", whole_bytes(traffic->received_bytes)},
                     {"busiest_link", load_json(traffic->busiest_link)}});
  }
  for (const AlgorithmPick& pick : job.picks) {
    json["algorithms"].push_back({{"kind", pick.purpose},
                                  {"op", pick.op},
                                  {"algorithm", pick.algorithm},
                                  {"protocol", pick.protocol},
                                  {"smallest_bytes", pick.smallest.value},
                                  {"largest_bytes", pick.largest.value}});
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
  Json json = load_json(hot.load);
  json["traffic"] = traffic;
  return json;
}

Json tree_json(const CongestionTree& tree) {
  Json victims = Json::array();
  for (const CongestionTree::Victim& victim : tree.victims)
    victims.push_back({{"job", victim.job}, {"src", victim.source}, {"dst", victim.destination}});
  return {{"link", tree.root.value},
          {"from", tree.from},
          {"to", tree.to},
          {"links_paused", tree.links_stopped},
          {"pause_s", tree.stopped.seconds()},
          {"victim_count", tree.victim_count},
          {"victims", victims}};
}

void add_packets(Json& congestion, const PacketReport& report) {
  congestion.update(Json{{"flow_control", report.flow_control},
                         {"congestion_control", report.congestion_control},
                         {"drops", report.drops},
                         {"trims", report.trims},
                         {"pause_frames", report.pause_frames},
                         {"ecn_marks", report.ecn_marks},
                         {"retransmissions", report.retransmissions},
                         {"window_s", report.window.seconds()},
                         {"queue_interval_s", report.interval.seconds()},
                         {"trees", Json::array()}});
  for (const auto& [name, seconds] : report.completion_times) congestion["completion"][name + "_s"] = seconds;
  for (const CongestionTree& tree : report.trees) congestion["trees"].push_back(tree_json(tree));
  for (std::size_t tier = 0; tier < report.tiers.size(); ++tier) {
    congestion["tiers"][tier].update(Json{{"pause_s", report.tiers[tier].stopped.seconds()},
                                          {"deepest_queue_bytes", report.tiers[tier].deepest}});
  }
}

Json congestion_json(const Congestion& congestion) {
  Json tiers = Json::array();
  for (const TierLoad& tier : congestion.tiers) {
    tiers.push_back({{"tier", tiers.size()}});
    tiers.back().update(tier_json(tier));
  }
  Json links = Json::array();
  for (const HotLink& hot : congestion.hottest_links) links.push_back(link_json(hot));
  Json json = {{"tiers", tiers}, {"nvlink", tier_json(congestion.nvlink)}, {"hottest_links", links}};
  if (congestion.tcp_cores_per_host) json["tcp_cores_per_host"] = *congestion.tcp_cores_per_host;
  if (congestion.packets) add_packets(json, *congestion.packets);
  return json;
}

}  // namespace

std::string_view closim_version() { return CLOSIM_VERSION; }

std::string json_text(const Json& json, int indent) {
  std::string text;
  for (const char c : json.dump(indent, ' ', false, Json::error_handler_t::replace)) {
    if (const auto code = static_cast<unsigned char>(c);
        code >= 0x80 && code < 0xA0 && text.ends_with('\xC2')) {
      text.replace(text.size() - 1, 1, fmt::format("\\u{:04x}", code));
    } else {
      text += c;
    }
  }
  return text;
}

std::optional<Json> parse_json(std::string_view text) {
  Json json = Json::parse(
      text, [](int depth, Json::parse_event_t, const Json&) { return depth < deepest_json; }, false);
  return json.is_discarded() ? std::nullopt : std::optional(std::move(json));
}

Json number_json(double number) {
  return std::abs(number) < 9e18 && std::abs(number - std::round(number)) < 1e-9 ? Json(std::llround(number))
                                                                                 : Json(number);
}

Json training_json(const TrainingOutcome& training) {
  Json exposed = Json::object();
  for (std::size_t purpose = 0; purpose < static_cast<std::size_t>(Purpose::collective); ++purpose) {
    exposed[std::string(purpose_names.at(purpose)) + "_s"] = training.exposed_s.at(purpose);
  }
  return {{"step_time_s", training.step_time_s},
          {"mfu", training.mfu},
          {"tflops_per_gpu", training.tflops_per_gpu},
          {"tokens_per_s", training.tokens_per_s},
          {"parameters", training.parameters},
          {"active_parameters", training.active_parameters},
          {"memory_bytes", whole_bytes(training.memory_bytes)},
          {"compute_s", training.compute_s},
          {"bubble_s", training.bubble_s},
          {"straggler_s", training.straggler_s},
          {"exposed", exposed}};
}

Json json_of(const Value& document) {
  switch (document.kind) {
    case Value::Kind::empty: return nullptr;
    case Value::Kind::text: return document.text;
    case Value::Kind::number:
    case Value::Kind::flag: return parse_json(document.text).value_or(Json());
    case Value::Kind::list:
    case Value::Kind::mapping: break;
  }
  Json json = document.kind == Value::Kind::list ? Json::array() : Json::object();
  for (const Value& child : document.children) {
    (json.is_array() ? json.emplace_back() : json[child.key]) = json_of(child);
  }
  return json;
}

Json json_head(const Value& scenario, const Warnings& warnings) {
  return {{"schema", result_schema},
          {"closim_version", closim_version()},
          {"scenario", json_of(scenario)},
          {"warnings", warnings.texts()}};
}

Json json_of(const Result& result) {
  Json json = json_head(result.scenario, result.warnings);
  json["cannot_run"] = obstacles_among(result.warnings);
  if (const JobResult* const worst = result.worst_job())
    json.update(Json{{"worst_slowdown", worst->slowdown()}, {"worst_job", worst->name}});
  json["fabric"] = fabric_json(result.fabric);
  if (result.bisection) json["bisection"] = bisection_json(*result.bisection);
  json["routing"] = routing_json(result.routing, result.routes);
  if (result.faults) json["faults"] = faults_json(*result.faults, result.bisection.has_value());
  for (const ExplainedStep& step : result.explanation)
    json["explanation"].push_back({{"title", step.title}, {"text", step.text}});
  json["jobs"] = Json::array();
  for (const JobResult& job : result.jobs) json["jobs"].push_back(job_json(job));
  if (result.congestion) json["congestion"] = congestion_json(*result.congestion);
  if (result.what_if) json["what_if"] = what_if_json(*result.what_if, result);
  if (result.goodput) json["goodput"] = goodput_json(*result.goodput, result.economics);
  json["economics"] = economics_json(result.economics);
  json["run"] = {{"threads", result.run.threads},
                 {"wall_s", result.run.wall_s},
                 {"routing_s", result.run.routing_s},
                 {"engine_s", result.run.engine_s},
                 {"peak_rss_bytes", result.run.peak_rss_bytes},
                 {"events", result.run.events},
                 {"flows", result.run.flows},
                 {"tolerance", result.run.tolerance},
                 {"passes", Json::array()}};
  for (const PassTime& pass : result.run.passes)
    json["run"]["passes"].push_back({{"name", pass.name}, {"wall_s", pass.wall_s}});
  if (result.congestion && result.congestion->packets) {
    json["run"]["packet_hops"] = result.congestion->packets->packet_hops;
    json["run"]["skipped"] = result.congestion->packets->skipped_share();
  }
  if (result.packet) json["packet"] = json_of(*result.packet);
  return json;
}

}  // namespace closim::inline analysis
