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
#include "topology/clos_builder.hpp"
#include "topology/routing/routing.hpp"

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
        shape_(shape_clos(scenario.fabric, warnings_)),
        fabric_(build_clos(scenario.fabric, shape_)) {}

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

  void size() {
    report("routing", 0);
    routes_ = route(fabric_, shape_, scenario_.network.routing, warnings_);
    result_.routing = {scenario_.network.routing, routes_.used, routes_.lids};
    report("bisection", 0);
    result_.fabric = summarize_fabric(fabric_, shape_, scenario_.fabric.host);
    result_.bisection = bisection_bounds(fabric_, shape_);
    result_.effective_bisection = effective_bisection(*routes_.router, scenario_.network, scenario_.seed);
  }

  void run_jobs() {
    const EdgeRouter edges(*routes_.router, scenario_.network, scenario_.seed);
    const std::vector<JobEnd> ends = run_together(edges);
    const LinkModel host_links(*routes_.router, transport_, Limits::host_links);
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      const auto progress = [&](double done) {
        report("uncontended", (static_cast<double>(i) + done) / size32(jobs_));
      };
      const EngineRun alone =
          run_flow_engine({&jobs_[i], 1}, {edges, transport_, host_links}, nullptr, {progress, {}});
      result_.jobs.push_back(summarize_job(scenario_.jobs[i], jobs_[i], ends[i], alone.ends[0].finish,
                                           fabric_, scenario_.fabric.host));
    }
  }

  Result finish() {
    result_.name = scenario_.name;
    result_.scenario = scenario_.document;
    result_.transport = scenario_.network.transport;
    result_.warnings = warnings_;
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

  std::vector<JobEnd> run_together(const EdgeRouter& edges) {
    const LinkModel links(*routes_.router, transport_, Limits::all_links);
    LinkLoads loads(jobs_, fabric_);
    const EngineHooks hooks{[this](double done) { report("simulating", done); }, flow_reporter()};
    EngineRun run = run_flow_engine(jobs_, {edges, transport_, links}, &loads, hooks);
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
  ClosShape shape_;
  Fabric fabric_;
  Routes routes_;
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
  simulation.size();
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
  simulation.size();
  simulation.run_jobs();
  return simulation.finish();
}

}  // namespace closim
