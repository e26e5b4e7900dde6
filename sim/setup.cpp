#include "sim/setup.hpp"

#include "base/hash.hpp"

namespace closim {

Setup::Setup(const Scenario& given)
    : scenario(given),
      warnings(given.warnings),
      transport(make_transport(given.network, given.fabric.host.gpu)),
      topology(build_topology(given.fabric, warnings)),
      faults(given.faults, topology.fabric, given.seed, warnings) {}

void Setup::place_jobs() {
  Placer placer(fabric());
  for (const JobSpec& spec : scenario.jobs) {
    const JobId id{size32(jobs)};
    std::vector<GpuId> gpus =
        placer.place(spec.ranks(), spec.placement, stream_seed(scenario.seed, Stream::placement, id.value));
    Workload workload =
        build_workload(spec, {fabric(), scenario.fabric.host, gpus, transport.scale_up,
                              stream_seed(scenario.seed, Stream::traffic, id.value), warnings});
    jobs.push_back({id, spec.name, spec.start, std::move(gpus), std::move(workload)});
  }
}

void Setup::find_routes() {
  routes = route(topology, scenario.network.routing, warnings, faults.health_at(Time{}));
  Warnings ignored;
  healthy_routes =
      routes.router->health().perfect() ? routes : route(topology, scenario.network.routing, ignored);
}

}  // namespace closim
