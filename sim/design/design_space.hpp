// Lists and prices the designs that a search chooses among, and finds the best. docs/models.md gives the
// method.
#pragma once

#include "sim/study/ranking.hpp"
#include "sim/study/study.hpp"

namespace closim::inline design {

// Its time is as in Pace. It has the jobs that are judged, if their slowdowns were needed, and a spread over
// seeds if other hashes could change the choice.
struct Design : Outcome {
  enum class Status : std::uint8_t {
    simulated,
    over_cost,
    over_power,
    too_slow,
    bounded,
    failed,
    cannot_run
  };

  std::uint32_t point = 0;      // its fabric, among the spec's combinations
  std::uint32_t cost_rank = 0;  // of that, from 1 for the cheapest
  std::string hardware;
  std::uint32_t tiers = 0;
  std::uint32_t groups = 0;  // of a Dragonfly+
  std::uint32_t rails = 0;
  std::uint32_t planes = 0;
  std::vector<double> ratios;  // from the leaves up
  TransportKind transport = {};
  std::string routing = {};
  Status status = Status::bounded;
  std::optional<Layout> layout = {};  // that was searched for
  std::uint32_t layout_ranks = 0;

  // Makes its status cannot_run, unless there is no such reason.
  void bar(const std::string& reason);
  [[nodiscard]] std::optional<double> slowdown() const {
    if (tenants) return tenants->slowdown.p95;
    return jobs.empty() ? std::nullopt : std::optional(worst_of(jobs).slowdown);
  }
  [[nodiscard]] bool was_timed() const { return status == Status::simulated || status == Status::too_slow; }
};

struct DesignSpace {
  ScenarioSource
      source;  // as the user wrote it, with absolute paths, and without what would fix the fabric's shape
  Scenario scenario;  // as it was read
  DesignSpec spec;
  // The cheapest first. One fabric's routings stand together, and those that spread traffic lead.
  std::vector<Design> designs = {};
  std::uint32_t unbuildable = 0;
  Warnings warnings = {};
  std::vector<JobId> judged = {};  // the jobs whose time counts; none if there are tenants
  // Their uncontended times on the first design that is tried, if several are judged by the worst.
  std::vector<JobPace> reference = {};

  [[nodiscard]] std::uint32_t gpus() const { return scenario.fabric.gpus(); }
  // Whether the cheapest design that meets the limits is all that is sought.
  [[nodiscard]] bool only_has_limits() const {
    return std::ranges::all_of(judged, [this](JobId id) { return scenario.jobs[id.value].work->has_limits; });
  }
  // Whether designs are ranked by their tokens after failures.
  [[nodiscard]] bool counts_failures() const { return spec.minimizes_token_cost && scenario.operations; }
  // With the design's fabric and routing. Its document is still that of `scenario`.
  [[nodiscard]] Scenario scenario_of(const Design& design) const;
};

// `given` is `source` as it was read, with a `design` part. Combinations that give the same fabric count
// once.
DesignSpace list_designs(ScenarioSource source, Scenario given, const Study& study);

struct DesignResult {
  DesignSpace space;  // with each design's status
  std::string time_name;
  double resolution = 0;
  std::vector<std::size_t> frontier = {};  // the cheapest first
  std::optional<std::size_t> chosen = {};  // none if nothing meets the limits
  TokenRanking by_token_cost = {};         // of the designs that were simulated and meet the limits

  [[nodiscard]] bool on_frontier(std::size_t design) const {
    return std::ranges::count(frontier, design) > 0;
  }
};

// Without limits, the chosen design is the cheapest within this share of the fastest.
constexpr double design_tolerance = 0.02;

DesignResult search_designs(DesignSpace space, Study& study);

}  // namespace closim::inline design
