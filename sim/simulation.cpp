#include "sim/simulation.hpp"

#include <sys/resource.h>

#include <algorithm>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "sim/flow/flow_engine.hpp"
#include "sim/results/congestion.hpp"
#include "sim/results/effective_bisection.hpp"
#include "sim/results/fabric_summary.hpp"
#include "sim/results/job_result.hpp"
#include "sim/results/route_report.hpp"
#include "topology/routing/table_router.hpp"

namespace closim {
namespace {

std::uint64_t peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

class Simulation {
 public:
  Simulation(const Scenario& scenario, const Observer& observer)
      : scenario_(scenario),
        observer_(observer),
        warnings_(scenario.warnings),
        transport_(make_transport(scenario.network, scenario.fabric.host.gpu)),
        topology_(build_topology(scenario.fabric, warnings_)),
        fabric_(topology_.fabric),
        faults_(scenario.faults, fabric_, scenario.seed, warnings_) {}

  void place_jobs() {
    Placer placer(fabric_);
    for (const JobSpec& spec : scenario_.jobs) {
      const JobId id{size32(jobs_)};
      std::vector<GpuId> gpus = placer.place(spec.ranks(), spec.placement,
                                             stream_seed(scenario_.seed, Stream::placement, id.value));
      Workload workload =
          build_workload(spec, {fabric_, scenario_.fabric.host, gpus, transport_.scale_up,
                                stream_seed(scenario_.seed, Stream::traffic, id.value), warnings_});
      jobs_.push_back({id, spec.name, spec.start, std::move(gpus), std::move(workload)});
    }
  }

  void find_routes() {
    report("routing", 0);
    routes_ = route(topology_, scenario_.network.routing, warnings_, faults_.health_at(Time{}));
    result_.routing = {scenario_.network.routing.name, routes_.used, routes_.lids, routes_.lanes};
    result_.run.routing_s = routes_.seconds;
    result_.fabric = summarize_fabric(topology_, scenario_.fabric.host);
    if (faults_.empty()) return;
    result_.faults = summarize_faults(fabric_, faults_.health_at(faults_.worst_moment()));
    result_.faults->worst_moment = faults_.worst_moment();
  }

  void measure_bisection() {
    report("bisection", 0);
    Warnings ignored;
    healthy_routes_ =
        routes_.router->health().perfect() ? routes_ : route(topology_, scenario_.network.routing, ignored);
    result_.bisection = bisection(healthy_routes_, {});
    if (faults_.empty()) return;
    result_.faults->healthy_bisection = *result_.bisection;
    result_.bisection = bisection(routes_at_worst(), faults_.health_at(result_.faults->worst_moment));
  }

  void grade(const TextSink& lfts) {
    const Routes routes = routes_at_worst();
    result_.routing = {scenario_.network.routing.name, routes.used, routes.lids, routes.lanes};
    report("grading", 0);
    result_.routes = report_routes(routes, scenario_.seed);
    for (std::size_t plane = 0; lfts && plane < fabric_.planes(); ++plane) {
      write_lfts(fabric_, routes.tables->subnets()[plane], routes.tables->tables(plane), lfts);
    }
  }

  void run_jobs() {
    const std::vector<JobEnd> ends = run_together();
    const Network healthy = network(healthy_routes_, {});
    std::vector<JobEnd> healthy_ends;
    if (!faults_.empty()) {
      healthy_ends = run_flow_engine(jobs_, healthy,
                                     {.hooks = {[this](double done) { report("without faults", done); }, {}}})
                         .ends;
    }
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      const auto progress = [&](double done) {
        report("uncontended", (static_cast<double>(i) + done) / size32(jobs_));
      };
      const EngineRun alone =
          run_flow_engine({&jobs_[i], 1}, healthy, {.limits = Limits::host_links, .hooks = {progress, {}}});
      result_.jobs.push_back(summarize_job(scenario_.jobs[i], jobs_[i], ends[i], alone.ends[0].finish,
                                           fabric_, scenario_.fabric.host));
      if (!faults_.empty()) result_.jobs.back().healthy_time = healthy_ends[i].finish - jobs_[i].start;
    }
  }

  Result finish() {
    result_.name = scenario_.name;
    result_.scenario = scenario_.document;
    result_.transport = scenario_.network.transport;
    for (const std::string& warning : warnings_) {
      if (std::ranges::find(result_.warnings, warning) == result_.warnings.end())
        result_.warnings.push_back(warning);
    }
    result_.run.threads = thread_count();
    result_.run.wall_s = watch_.seconds();
    result_.run.peak_rss_bytes = peak_memory();
    return std::move(result_);
  }

 private:
  void report(std::string_view stage, double done) const {
    if (observer_.on_progress) observer_.on_progress(stage, done);
  }

  [[nodiscard]] std::function<void(const EdgeRecord&)> flow_reporter() const {
    if (!observer_.on_flow) return {};
    IdVector<GpuId, std::uint32_t> rank_of(fabric_.gpus().size());
    for (const PlacedJob& job : jobs_) {
      for (std::uint32_t rank = 0; rank < job.gpus.size(); ++rank) rank_of[job.gpus[rank]] = rank;
    }
    return [this, rank_of](const EdgeRecord& record) {
      observer_.on_flow({jobs_[record.job.value].name, rank_of[record.edge.source],
                         rank_of[record.edge.destination], record.edge.bytes, record.start, record.finish,
                         record.links});
    };
  }

  [[nodiscard]] Network network(const Routes& routes, Health health) const {
    return {scenario_.network, transport_, scenario_.seed, routes.router, std::move(health)};
  }

  FaultTimeline timeline() { return {topology_, scenario_.network, faults_, routes_, warnings_}; }
  Routes routes_at_worst() { return timeline().settle(faults_.worst_moment()); }

  [[nodiscard]] BisectionSummary bisection(const Routes& routes, const Health& health) const {
    return {bisection_bounds(topology_, health), effective_bisection(network(routes, health))};
  }

  std::vector<JobEnd> run_together() {
    LinkLoads loads(jobs_, fabric_);
    FaultTimeline changes = timeline();
    const EngineHooks hooks{[this](double done) { report("simulating", done); }, flow_reporter()};
    EngineRun run = run_flow_engine(jobs_, network(routes_, faults_.health_at(Time{})),
                                    {Limits::all_links, &loads, &changes, hooks});
    result_.run.engine_s = run.seconds;
    result_.run.events = run.events;
    result_.run.flows = run.flows;

    const Time span = std::ranges::max(run.ends, {}, &JobEnd::finish).finish -
                      std::ranges::min_element(jobs_, {}, &PlacedJob::start)->start;
    result_.congestion = summarize_congestion(fabric_, jobs_, loads, span);
    if (observer_.on_link) {
      for (const LinkId link : fabric_.links()) observer_.on_link(load_of(link, fabric_, loads, span));
    }
    return std::move(run.ends);
  }

  Stopwatch watch_;
  const Scenario& scenario_;
  const Observer& observer_;
  Warnings warnings_;
  Transport transport_;
  Topology topology_;
  const Fabric& fabric_;
  Faults faults_;
  Routes routes_;  // at time 0
  Routes healthy_routes_;
  std::vector<PlacedJob> jobs_;
  Result result_;
};

}  // namespace

Warnings check_scenario(const Scenario& scenario) {
  const Observer none;
  Simulation simulation(scenario, none);
  simulation.place_jobs();
  return simulation.finish().warnings;
}

Result size_fabric(const Scenario& scenario, const Observer& observer) {
  Simulation simulation(scenario, observer);
  simulation.find_routes();
  simulation.measure_bisection();
  return simulation.finish();
}

Result grade_fabric(const Scenario& scenario, const TextSink& lfts, const Observer& observer) {
  if (lfts && !uses_subnet_manager(scenario.network.routing.name)) {
    throw InputError({"--lfts"}, "routing " + scenario.network.routing.name +
                                     " fills no forwarding tables; choose an engine of the subnet manager, "
                                     "as in --set network.routing=ftree");
  }
  Simulation simulation(scenario, observer);
  simulation.find_routes();
  simulation.grade(lfts);
  return simulation.finish();
}

Result simulate(const Scenario& scenario, const Observer& observer) {
  if (scenario.jobs.empty()) {
    throw InputError(
        scenario.document.find("jobs")->where,
        "the scenario has no jobs; add one under 'jobs', or run 'closim size' for the fabric alone");
  }
  Simulation simulation(scenario, observer);
  simulation.place_jobs();
  simulation.find_routes();
  simulation.measure_bisection();
  simulation.run_jobs();
  return simulation.finish();
}

}  // namespace closim
