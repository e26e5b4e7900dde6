// Everything that a run or a sizing reports.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/document.hpp"
#include "sim/analysis/economics.hpp"
#include "sim/analysis/goodput.hpp"
#include "sim/executor/packet_report.hpp"
#include "sim/network/network_spec.hpp"
#include "sim/views/views.hpp"
#include "topology/bisection/bounds.hpp"
#include "topology/plan/bill.hpp"
#include "topology/plan/explanation.hpp"
#include "topology/routing/grade.hpp"
#include "workloads/program/program.hpp"
#include "workloads/traces/trace.hpp"

namespace closim::inline analysis {

struct TierSummary {
  std::string name;
  std::uint64_t switches = 0;
  std::uint64_t cables = 0;  // to the tier below
  BitRate speed;             // of most of those cables
  std::uint32_t down = 0;    // links of a typical switch
  std::uint32_t up = 0;
  double oversubscription = 1;
};

struct SiteSummary {
  std::uint32_t gpus = 0;
  std::uint32_t hosts = 0;
  std::string gpu = {};
  std::uint32_t tiers = 0;  // without the border switches
  std::uint64_t switches = 0;
  std::uint64_t links = 0;  // to the other sites
  BitRate link_speed;
  double oversubscription = 1;
  double distance_km = 0;  // to the farthest of them, like the figures below
  Time round_trip = {};
  Bytes window = {};         // that one NIC port needs in flight to run at its line rate
  Bytes border_buffer = {};  // that one border switch needs if its long links must not drop
};

struct FabricSummary {
  std::uint32_t gpus = 0;
  std::uint32_t hosts = 0;
  std::uint32_t racks = 0;
  std::uint32_t planes = 1;
  std::uint32_t rails = 1;
  std::uint32_t adapters = 0;  // aggregation nodes included
  std::uint32_t adapter_ports = 0;
  std::uint32_t aggregation_nodes = 0;
  std::uint32_t storage_ports = 0;  // of the storage servers in a fabric's file
  double storage_gbps = 0;
  std::uint64_t cables = 0;
  std::vector<TierSummary> tiers;  // from the leaves up
  std::uint64_t cables_across =
      0;  // between the switches of a fabric that has only one tier, or of two sites
  std::uint64_t switches = 0;
  std::uint32_t pods = 0;            // under a core; 0 if there is none
  std::uint64_t cables_per_pod = 0;  // to that core
  Bill bill = {};
  std::uint32_t rows = 0;
  std::uint32_t halls = 0;
  double host_power_w = 0;
  std::vector<SiteSummary> sites = {};  // empty unless there are several
};

struct RoutingSummary {
  std::string requested;
  std::string used;
  std::uint32_t lids = 0;  // the highest in any subnet; 0 when no subnet manager ran
  std::uint32_t lanes = 1;
};

struct NamedLink {
  LinkId link;
  std::string from;
  std::uint16_t port = 0;
  std::string to;
};

inline NamedLink name_link(const Fabric& fabric, LinkId link) {
  return {link, fabric.name(fabric.from(link)), fabric.port(link), fabric.name(fabric.to(link))};
}

struct RouteReport {
  RouteGrade grade;
  std::optional<NamedLink> busiest_link;
  std::vector<NamedLink> forwarding_loop;
  std::vector<NamedLink> credit_loop;
  bool deadlock_free = true;
};

struct BisectionSummary : BisectionBounds {
  double effective_ratio = 1;
};

// At the moment when the most capacity is missing.
struct FaultSummary {
  Time worst_moment;
  std::uint64_t cables_down = 0;
  std::uint64_t cables_slowed = 0;
  std::uint64_t switches_down = 0;
  BisectionSummary healthy_bisection;
};

// The parts add up to the step time.
struct TrainingOutcome {
  double step_time_s = 0;
  double compute_s = 0;
  double bubble_s = 0;
  double straggler_s = 0;  // spent waiting for slow GPUs
  std::array<double, purpose_names.size()> exposed_s = {};
  double mfu = 0;
  double tflops_per_gpu = 0;
  double tokens_per_s = 0;
  double memory_bytes = 0;  // on the fullest GPU
  double parameters = 0;
  double active_parameters = 0;  // that one token uses
};

struct CollectiveOutcome {
  std::string op;
  std::string algorithm;
  std::string protocol;
  double algbw_gbyte_s = 0;
  double busbw_gbyte_s = 0;
  double nic_gbyte_s = 0;         // one GPU's share of its host's NICs
  std::uint32_t peers = 0;        // of the first rank
  std::uint32_t local_peers = 0;  // those of them that NVLink reaches
};

// The algorithm that a job's collectives of one kind and size run with.
struct AlgorithmPick {
  std::string_view purpose;
  std::string_view op;
  std::string_view algorithm;
  std::string_view protocol;
  Bytes smallest;
  Bytes largest;
};

// One operation on a job's timeline.
struct Span {
  std::uint32_t rank;
  std::string name;
  std::string_view track;  // compute, or the purpose of its traffic
  Time begin;
  Time end;
  Bytes bytes;
};

struct LinkLoad {
  LinkId link;
  std::string from;
  std::string to;
  BitRate speed;  // that faults left it, on average
  double bytes = 0;
  double utilization = 0;
  bool slowed = false;
};

// What one job put on the fabric, NVLink left out.
struct JobTraffic {
  double wire_bytes = 0;  // summed over the links that they crossed
  double sent_bytes = 0;  // by its NICs
  double received_bytes = 0;
  LinkLoad busiest_link;  // with the job's own bytes, over the job's own time
  std::optional<LinkLoad> busiest_slowed_link = {};
};

// The parts add up to the job's time, and none is negative.
struct LostTime {
  Time best;  // packed, alone, with no slow GPU, and limited only by its hosts' own links
  Time capacity;
  Time collisions;
  Time placement;
  Time stragglers = {};
  Time faults = {};
  Time queues = {};                        // what the packet engine adds
  std::optional<Time> between_sites = {};  // the part of `capacity` that their distance and their links cost
  // Its time with every flow spread over its paths, and with every job packed, where that was longer.
  std::optional<Time> slower_spread = {};
  std::optional<Time> slower_packed = {};
  std::optional<Time> packets_sooner = {};  // than the flow engine expects

  [[nodiscard]] Time total() const {
    return capacity + collisions + placement + stragglers + faults + queues;
  }
};

// The traffic of one purpose, on the chain of operations that ends a job.
struct CriticalTraffic {
  std::string_view purpose;
  double delay_s = 0;  // that no computing hides
  // The call that adds the most of it, if that is known.
  std::string_view op = {};
  std::string_view algorithm = {};
  Bytes size = {};
  double longest_s = 0;
  std::optional<NamedLink> link = {};
};

inline double slowdown_of(Time time, Time uncontended) {
  return uncontended > Time{} ? time / uncontended : 1;
}

struct JobResult {
  std::string name;
  std::string kind;
  std::string slice;  // the MIG profile of its ranks, if any
  std::uint32_t ranks = 0;
  bool background = false;  // it repeated until the others ended, so its time is theirs
  Time start;
  Time time;
  Time uncontended_time;
  std::optional<Time> healthy_time;  // with no faults, if there are any
  std::optional<TrainingOutcome> training;
  std::optional<CollectiveOutcome> collective;
  std::optional<TraceCounts> trace;
  std::optional<JobTraffic> traffic;
  std::vector<std::string> slow_gpus;
  std::vector<AlgorithmPick> picks;
  std::vector<Span> timeline;
  std::optional<LostTime> lost;
  std::vector<CriticalTraffic> critical_path;  // the longest delay first

  // The one baseline of its slowdown and its losses.
  [[nodiscard]] Time best_time() const { return lost ? lost->best : uncontended_time; }
  [[nodiscard]] double slowdown() const { return slowdown_of(time, best_time()); }
  // The part of the slowdown that comes from links which it shares or which are impaired.
  [[nodiscard]] double contention() const { return slowdown_of(time, uncontended_time); }
};

struct HotLink {
  struct Traffic {
    std::string job;
    std::string_view purpose;
    double bytes;
  };
  LinkLoad load;
  std::vector<Traffic> traffic;  // the largest first
};

struct TierLoad {
  std::string name;
  double bytes = 0;
  double mean_utilization = 0;
  double max_utilization = 0;
  double delay_share = 0;  // of all the time that transfers lost to sharing
};

struct Congestion {
  std::vector<TierLoad> tiers;  // from the hosts up
  TierLoad nvlink;
  std::vector<HotLink> hottest_links;
  std::optional<double> tcp_cores_per_host = {};
  std::optional<PacketReport> packets = {};
};

struct PassTime {
  std::string name;
  double wall_s = 0;
};

struct RunStatistics {
  std::uint32_t threads = 1;
  double wall_s = 0;
  double routing_s = 0;
  double engine_s = 0;
  std::uint64_t peak_rss_bytes = 0;
  std::uint64_t events = 0;
  std::uint64_t flows = 0;
  double tolerance = 0;
  std::vector<PassTime> passes = {};
};

// A change to the scenario, and what came of it.
struct Remedy {
  std::string name;
  std::vector<std::string> settings;  // as --set takes them
  std::vector<Time> times = {};       // by job
  double cost_usd = 0;                // of the network, and of the GPUs that it adds
  std::uint32_t added_gpus = 0;
};

struct Result {
  std::string name;
  Value scenario;
  TransportKind transport = {};
  Warnings warnings;
  FabricSummary fabric;
  std::optional<BisectionSummary> bisection;  // none when only routes were asked for
  RoutingSummary routing;
  std::optional<RouteReport> routes;
  std::optional<FaultSummary> faults;
  std::vector<JobResult> jobs;
  std::optional<Congestion> congestion;  // none when no job ran
  std::vector<ExplainedStep> explanation;
  std::optional<std::vector<Remedy>> what_if;  // the largest gain first
  std::optional<Goodput> goodput;
  Economics economics;
  std::shared_ptr<const Views> views;  // if the observer asks for them
  RunStatistics run;
  std::shared_ptr<Result> packet;  // the packet engine's, when both ran

  // The first of those with the largest slowdown, background load aside. Null if no job ran.
  [[nodiscard]] const JobResult* worst_job() const {
    const auto worst = std::ranges::max_element(
        jobs, {}, [](const JobResult& job) { return job.background ? 0 : job.slowdown(); });
    return worst == jobs.end() ? nullptr : &*worst;
  }
};

}  // namespace closim::inline analysis
