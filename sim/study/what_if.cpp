#include "sim/study/what_if.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/format.hpp"
#include "base/problems.hpp"
#include "sim/run/rack_alignment.hpp"
#include "sim/scenario/memory_estimate.hpp"
#include "topology/builders/levels.hpp"
#include "topology/plan/bill.hpp"

namespace closim {

namespace {

// Of a job's time. A cause that takes less gets no remedy.
constexpr double notable_share = 1e-3;

// A remedy, and the change to the scenario that its settings stand for.
struct Candidate {
  std::string name;
  std::vector<std::string> settings;
  std::function<void(Scenario&)> change;
};

class Advisor {
 public:
  Advisor(const Scenario& scenario, const Result& result) : scenario_(scenario), result_(result) {}

  std::vector<Candidate> candidates() {
    if (is_due_to(&LostTime::collisions)) offer(for_collisions());
    if (is_due_to(&LostTime::capacity)) offer(for_sites());
    if (is_due_to(&LostTime::capacity) && !scenario_.fabric.inventory) offer(for_capacity());
    if (is_due_to(&LostTime::placement)) {
      offer(for_placement());
      offer(for_straddling());
    }
    if (is_due_to(&LostTime::faults) && !scenario_.faults.empty())
      offer({{"Repair the faults", {"faults=[]"}, [](Scenario& scenario) { scenario.faults.clear(); }}});
    if (firsts_.size() > 1) offered_.push_back(all_together());
    if (waits_at_line_rate()) offer(for_hosts());
    return offered_;
  }

 private:
  void offer(const std::vector<Candidate>& candidates) {
    if (!candidates.empty()) firsts_.push_back(candidates[0]);
    offered_.insert(offered_.end(), candidates.begin(), candidates.end());
  }

  // Joins the first remedy for each cause.
  [[nodiscard]] Candidate all_together() const {
    Candidate all{"Remedy all the causes together", {}, [firsts = firsts_](Scenario& scenario) {
                    for (const Candidate& first : firsts) first.change(scenario);
                  }};
    for (const Candidate& first : firsts_)
      all.settings.insert(all.settings.end(), first.settings.begin(), first.settings.end());
    return all;
  }

  [[nodiscard]] bool is_due_to(Time LostTime::*cause) const {
    return std::ranges::any_of(result_.jobs, [&](const JobResult& job) {
      return !job.lost || ((*job.lost).*cause).real() > notable_share * job.time.real();
    });
  }

  [[nodiscard]] bool waits_at_line_rate() const {
    return std::ranges::any_of(result_.jobs, [](const JobResult& job) {
      double delay_s = (job.uncontended_time - job.time).seconds();
      for (const CriticalTraffic& traffic : job.critical_path) delay_s += traffic.link ? traffic.delay_s : 0;
      return delay_s > notable_share * job.time.seconds();
    });
  }

  [[nodiscard]] bool on_infiniband() const {
    return scenario_.fabric.hardware.protocol == Protocol::infiniband;
  }

  static Candidate route_with(const std::string& name, const std::string& routing) {
    return {name, {"network.routing=" + routing}, [routing](Scenario& scenario) {
              scenario.network.stated.routing = routing;
            }};
  }

  [[nodiscard]] std::vector<Candidate> for_collisions() const {
    const NetworkSpec& network = scenario_.network;
    if (spreads_packets(network.routing.name)) return {};
    std::vector<Candidate> found = {on_infiniband() ? route_with("Route adaptively", "adaptive")
                                                    : route_with("Spray packets", "spray")};
    if (network.routing.name == "ecmp") {
      if (const std::uint32_t pairs = network.queue_pairs * 4; pairs <= most_queue_pairs)
        found.push_back({fmt::format("Use {} queue pairs", pairs),
                         {fmt::format("network.queue_pairs={}", pairs)},
                         [pairs](Scenario& scenario) { scenario.network.queue_pairs = pairs; }});
      if (network.routing.polarized)
        found.push_back({"Give each switch its own hash",
                         {"network.hash_polarization=false"},
                         [](Scenario& scenario) { scenario.network.routing.polarized = false; }});
    } else if (network.routing.name != "ftree") {
      found.push_back(route_with("Route with ftree", "ftree"));
    }
    return found;
  }

  [[nodiscard]] bool can_build(std::size_t tier, std::uint32_t uplinks) const {
    FabricSpec fabric = scenario_.fabric;
    fabric.levels[tier].up = uplinks;
    return uplinks <= most_level_links && Problems().attempt([&] { derive_shape(fabric); }) &&
           !level_past_limits(fabric) && try_clos(fabric);
  }

  static Candidate oversubscribe(const std::string& name, const std::string& text,
                                 const std::vector<double>& ratios) {
    return {name, {"fabric.oversubscription=" + text}, [ratios](Scenario& scenario) {
              scenario.fabric.oversubscription = ratios;
            }};
  }

  [[nodiscard]] std::vector<Candidate> for_sites() const {
    const FabricSpec& fabric = scenario_.fabric;
    const auto halved = [](const SiteSpec& site) {
      return std::min(std::max(site.oversubscription / 2, 1.0), site.oversubscription);
    };
    std::vector<Candidate> found;
    if (std::ranges::any_of(fabric.sites, [](const SiteSpec& site) { return site.oversubscription > 1; })) {
      Candidate& doubled =
          found.emplace_back(Candidate{"Double the links between sites", {}, [=](Scenario& scenario) {
                                         for (SiteSpec& site : scenario.fabric.sites)
                                           site.oversubscription = halved(site);
                                       }});
      for (SiteId id{0}; id.value < (fabric.lists_sites ? fabric.sites.size() : 1); ++id)
        doubled.settings.push_back(fmt::format("fabric.sites.{}oversubscription={}",
                                               fabric.lists_sites ? fmt::format("{}.", id.value) : "",
                                               halved(fabric.sites[id])));
    }
    if (scenario_.network.window && result_.warnings.has("long-link-window")) {
      const Bytes window = std::ranges::max(result_.fabric.sites, {}, &SiteSummary::window).window;
      found.push_back({fmt::format("Use a window of {}", format_bytes(window.real())),
                       {fmt::format("network.window={}", window.value)},
                       [window](Scenario& scenario) { scenario.network.window = window; }});
    }
    return found;
  }

  // A stated shape gets as many more uplinks as its switches have ports for.
  [[nodiscard]] std::vector<Candidate> for_capacity() const {
    // With sites, the ratios of the two top tiers are those between them.
    const auto tiers = std::span(result_.fabric.tiers)
                           .first(result_.fabric.tiers.size() - (scenario_.fabric.sites.empty() ? 0 : 2));
    if (tiers.empty() || std::ranges::max(tiers, {}, &TierSummary::oversubscription).oversubscription <= 1)
      return {};
    std::vector<Candidate> found;
    if (std::vector<double> halved = scenario_.fabric.oversubscription; !halved.empty()) {
      found.push_back(oversubscribe("Build it non-blocking", "1", {1}));
      for (double& ratio : halved) ratio = std::max(ratio / 2, 1.0);
      if (std::ranges::max(halved) > 1)
        found.push_back(
            oversubscribe("Halve the oversubscription", fmt::format("[{}]", fmt::join(halved, ",")), halved));
      return found;
    }
    for (std::size_t tier = 0; tier < tiers.size() && tier + 1 < scenario_.fabric.levels.size(); ++tier) {
      std::uint32_t fits = tiers[tier].up;
      for (auto fails = static_cast<std::uint32_t>(std::ceil(fits * tiers[tier].oversubscription - 1e-9)) + 1;
           fails > fits + 1;) {
        const std::uint32_t middle = (fits + fails) / 2;
        (can_build(tier, middle) ? fits : fails) = middle;
      }
      if (fits == tiers[tier].up) continue;
      found.push_back({fmt::format("Give each {} {} uplinks", switch_tier_name(tier), fits),
                       {fmt::format("fabric.levels.{}.up={}", tier, fits)},
                       [tier, fits](Scenario& scenario) { scenario.fabric.levels[tier].up = fits; }});
    }
    return found;
  }

  [[nodiscard]] std::vector<Candidate> for_placement() const {
    Candidate packed{"Pack the jobs", {}, [](Scenario& scenario) {
                       for (JobSpec& job : scenario.jobs) job.placement.strategy = Strategy::packed;
                     }};
    for (std::size_t job = 0; job < scenario_.jobs.size(); ++job) {
      const Strategy strategy = scenario_.jobs[job].placement.strategy;
      if (strategy != Strategy::packed)
        packed.settings.push_back(fmt::format("jobs.{}.placement.strategy=packed", job));
      if (strategy == Strategy::fragmented)
        packed.settings.push_back(fmt::format("jobs.{}.placement.fragment=", job));
    }
    return packed.settings.empty() ? std::vector<Candidate>() : std::vector{packed};
  }

  [[nodiscard]] std::vector<Candidate> for_straddling() const {
    const std::optional<RackAlignment> alignment = align_with_racks(scenario_, scenario_);
    if (!alignment) return {};
    Candidate aligned{{}, {}, [plan = *alignment](Scenario& scenario) {
                        plan.change_jobs(scenario);
                        plan.change_fabric(scenario.fabric);
                      }};
    std::set<std::uint32_t> counts;
    for (const auto& [job, count] : alignment->gpus_per_domain) {
      counts.insert(count);
      aligned.settings.push_back(fmt::format("jobs.{}.placement.gpus_per_domain={}", job, count));
    }
    aligned.name = fmt::format("Use {} GPUs in each rack", fmt::join(counts, " or "));
    if (alignment->racks) {
      aligned.name += fmt::format(", on {}", format_count(*alignment->racks, "rack"));
      aligned.settings.push_back(fmt::format("fabric.racks={}", *alignment->racks));
    }
    // A job that states no size would take another.
    for (std::size_t index = 0; index < scenario_.jobs.size(); ++index) {
      const JobSpec& job = scenario_.jobs[index];
      if (!job.fills_fabric) continue;
      const auto* const training = std::get_if<TrainingSpec>(&job.work);
      aligned.settings.push_back(fmt::format("jobs.{}.{}.{}={}", index, job.kind(),
                                             training != nullptr ? "dp" : "ranks",
                                             training != nullptr ? training->dp : job.ranks()));
    }
    return {aligned};
  }

  [[nodiscard]] std::vector<Candidate> for_hosts() const {
    std::vector<Candidate> found;
    // An imported fabric's speeds are its file's, a SuperPOD's size follows from its NICs, and a named NIC or
    // a site may have a speed of its own.
    if (const FabricSpec& fabric = scenario_.fabric;
        !fabric.inventory && fabric.pods == 0 && !fabric.host.states_nic && !fabric.lists_sites) {
      const BitRate speed = fabric.host.nic_speed * 2;
      found.push_back({fmt::format("Use NICs of {}", format_rate(speed.real())),
                       {fmt::format("fabric.host.nic_speed={}G", speed.gbps())},
                       [speed](Scenario& scenario) { scenario.fabric.host.set_nic_speed(speed); }});
      if (!fabric.states_host)
        found.back().settings.push_back("fabric.host.base=" +
                                        scenario_.document.find("fabric")->find("host")->find("base")->text);
    }
    const auto reduces = [](const JobResult& job) {
      return std::ranges::count(job.picks, "allreduce", &AlgorithmPick::op) > 0;
    };
    if (on_infiniband() && !scenario_.network.sharp && std::ranges::any_of(result_.jobs, reduces))
      found.push_back({"Reduce in the switches", {"network.sharp=true"}, [](Scenario& scenario) {
                         scenario.network.sharp = true;
                       }});
    return found;
  }

  const Scenario& scenario_;
  const Result& result_;
  std::vector<Candidate> offered_;
  std::vector<Candidate> firsts_;
};

std::optional<Remedy> simulate_remedy(Scenario scenario, const Candidate& candidate) {
  const bool was_past_limits = level_past_limits(scenario.fabric).has_value();
  try {
    candidate.change(scenario);
    scenario.derive();
    require_memory(scenario, Depth::jobs);
    if (level_past_limits(scenario.fabric) && !was_past_limits) return std::nullopt;
    const Cluster cluster(scenario);
    Warnings ignored;
    return Remedy{candidate.name, candidate.settings, time_jobs(cluster, scenario),
                  make_bill(cluster.topology(), scenario.fabric, ignored).usd()};
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const StuckError&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<Remedy> try_remedies(const Scenario& scenario, const Result& result,
                                 const std::function<void(double)>& on_progress) {
  const std::vector<Candidate> offered = Advisor(scenario, result).candidates();
  std::vector<Remedy> tried;
  const auto total = [](const Remedy& remedy) {
    return std::accumulate(remedy.times.begin(), remedy.times.end(), 0.0,
                           [](double sum, Time time) { return sum + time.real(); });
  };
  for (std::uint32_t i = 0; i < offered.size(); ++i) {
    on_progress(1.0 * i / size32(offered));
    if (const auto remedy = simulate_remedy(scenario, offered[i]))
      tried.insert(std::ranges::upper_bound(tried, total(*remedy), {}, total), *remedy);
  }
  return tried;
}

}  // namespace closim
