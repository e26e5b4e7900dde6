// A result as a report, and the parts of that which pages and studies use too.
#pragma once

#include "sim/analysis/result_json.hpp"
#include "sim/study/ranking.hpp"
#include "tools/report/report.hpp"

namespace closim::inline report {

// With a goodput or tenants, the terminal gets that alone.
Report result_report(const Result& result);
std::string terminal_report(const Result& result);

// After its place, if that is a line of a file.
std::string warning_text(const Warning& warning);

// Without its full stop.
std::string first_sentence(std::string_view text);

// That it cannot run, that the jobs lack room, and which of several suffers most. Empty if none of that
// holds.
std::string headline(const Result& result);

// At most `most` of the jobs: the one that suffers most, and then the others in their order.
std::vector<const JobResult*> jobs_worst_first(const Result& result, std::size_t most);

// One sentence, or nothing if the job was not diagnosed.
std::string loss_summary(const JobResult& job);

// What to mend, and how sure that is. Each may be empty. The first needs remedies that were tried, and the
// last a job.
std::string remedy_answer(const Result& result);
std::string cure_answer(const JobResult& job);
std::string doubt_answer(const Result& result);

void report_diagnosis(const JobResult& job, Report& report);
void report_what_if(const Result& result, Report& report);

// The slowdown and the name of the job that suffers most; empty unless there are several.
std::string worst_job_cell(std::span<const JobPace> jobs);

std::string format_token_cost(double usd);  // $0.412
// Of a million tokens; empty if none are made.
std::string token_cost_cell(const Economics& economics);
// The total cost and, if a job trains, the cost of a million tokens.
std::string economics_summary(const Economics& economics);

// Says how far each price must move to change the winner. It is empty unless there are rivals.
std::string price_margins_text(const TokenRanking& ranking,
                               const std::function<std::string(std::size_t candidate)>& label);
Json price_margins_json(const TokenRanking& ranking);

// Of a scenario as a result holds it, or as it was written: its size, its hardware and its jobs.
std::string scenario_summary(const Json& scenario);
// "It has dgx-h100 hosts, h100 GPUs and qm9700 switches". It leaves out a part that has no name.
std::string hardware_summary(const Json& scenario);

void report_fabric(const Result& result, Report& report);

Table bill_table(const Bill& bill);

// Without `itemized`, the terminal gets only the totals.
void report_bill(const FabricSummary& fabric, bool itemized, Report& report);

// These need a result with goodput.
std::string goodput_answer(const Result& result);
std::string goodput_remedy(const Goodput& goodput);
void report_goodput(const Result& result, Report& report);

// These need a result with tenants.
std::string tenants_answer(const Result& result);
std::string worst_tenant_answer(const WorstTenant& worst);  // without its full stop
void report_tenants(const Result& result, Report& report);

inline std::string format_slowdown(double slowdown) { return fmt::format("{:.3f}x", slowdown); }
// Its time, or its tenants' 95th percentile.
std::string judged_text(const Outcome& outcome);
// "95% of the GPU time within 5% of full speed"
std::string limit_text(const TenantFigures& tenants);
// For a study's table. A cell is empty if there are no tenants.
std::vector<std::string> tenant_headings();
std::vector<std::string> tenant_cells(const std::optional<TenantFigures>& tenants);
using NamedOutcomes = std::vector<std::pair<std::string, const Outcome*>>;
// Which of a study's candidates is the cheapest to meet its limits. For the first, all have tenants.
std::string tenants_choice(const NamedOutcomes& candidates);
std::string limits_choice(const NamedOutcomes& candidates);

// Whether it meets its limits, and how much of its tail is the fabric's.
std::string service_answer(const Service& service);
void report_service(const JobResult& job, const Service& service, Report& report);
// As those of tenants.
std::vector<std::string> service_headings();
std::vector<std::string> service_cells(const std::optional<ServiceLevel>& level);

RowTarget link_target(LinkId link);
// "leaf0 port 9 > spine0"
std::string link_text(const NamedLink& link);
Table hottest_links_table(const std::vector<HotLink>& links);

// The result of the packet engine if both engines ran, and else the result itself.
inline const Result& packet_side(const Result& result) { return result.packet ? *result.packet : result; }

void report_packets(const Congestion& congestion, Report& report);
std::string tree_text(const CongestionTree& tree);
void report_trees(const Congestion& congestion, Report& report);
void report_both_engines(const Result& flow, const Result& packet, Report& report);

}  // namespace closim::inline report
