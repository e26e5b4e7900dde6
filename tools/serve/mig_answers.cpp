// What the explorer's MIG dialog asks. The scenario's jobs are left aside, since they may not fit the new
// slices.
#include "tools/serve/explorer.hpp"

#include "tools/report/listings.hpp"
#include "workloads/mig/mig_parted.hpp"

namespace closim::serve {
namespace {

Scenario read_without_jobs(ScenarioSource source) {
  source.document.remove({"jobs", "operations"});
  return read_scenario(std::move(source));
}

const MigFamily& family_of(const Scenario& scenario) {
  if (std::ranges::any_of(scenario.fabric.sites, [](const SiteSpec& site) { return site.host.has_value(); }))
    throw InputError({"MIG"}, "slices need one kind of host; remove the sites' own 'host'");

  return require_mig_family(scenario.fabric.host.gpu, {"MIG"});
}

}  // namespace

Json mig_of_host(ScenarioSource source, std::uint32_t host) {
  const Scenario scenario = read_without_jobs(std::move(source));
  const MigFamily& family = family_of(scenario);
  if (host >= scenario.fabric.hosts)
    throw InputError(
        {"MIG"}, fmt::format("there is no host {}; give one from 0 to {}", host, scenario.fabric.hosts - 1));
  Json json = {{"gpu", family.name},
               {"compute", family.compute},
               {"memory", family.memory},
               {"hosts", scenario.fabric.hosts},
               {"parted", write_mig_parted(scenario.mig)}};
  for (const MigProfile& profile : family.profiles)
    json["profiles"].push_back({{"name", profile.name},
                                {"compute", profile.compute},
                                {"memory", profile.memory},
                                {"most", profile.most},
                                {"shares_instance", profile.within.has_value()}});
  for (std::uint32_t gpu = 0; gpu < scenario.mig.gpus_per_host; ++gpu)
    json["layouts"].push_back(
        layout_json(family, scenario.mig.layout(GpuId{host * scenario.mig.gpus_per_host + gpu})));
  return json;
}

Json fit_slices(ScenarioSource source, const std::map<std::string, std::uint32_t>& counts) {
  const MigFamily& family = family_of(read_without_jobs(std::move(source)));
  return {{"layout", layout_json(family, read_slices(family, parse_yaml(Json(counts).dump(), "MIG")))}};
}

}  // namespace closim::serve
