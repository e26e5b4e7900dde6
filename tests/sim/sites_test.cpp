// Several sites, with distance and oversubscription between them.
#include <fmt/core.h>

#include "sim/analysis/result_json.hpp"

#include "support/catch.hpp"
#include "support/parts.hpp"
#include "support/scenarios.hpp"
#include "tools/report/result_report.hpp"

namespace closim::tests {
namespace {

const std::string far_apart = "hosts: 64, sites: {count: 2, distance_km: 100, oversubscription: 4}";
const std::string across_sites = simple(far_apart, "{traffic: {pattern: shift, distance: 32, size: 1GB}}");

double bytes_between_sites(const Result& result) {
  REQUIRE(result.congestion->tiers.back().name == "between-sites");
  return result.congestion->tiers.back().bytes;
}

TEST_CASE("the links between sites are oversubscribed as asked, and take their time") {
  const Result result = run(across_sites);
  CHECK_THAT(result.bisection->upper_gbps, near(3200));
  CHECK_THAT(result.bisection->lower_gbps, near(3200));
  CHECK_THAT(result.jobs[0].time.seconds(), near(0.08));
  CHECK_THAT(bytes_between_sites(result), near(64e9));
  CHECK(json_of(result)["fabric"]["sites"] == 2);
  // Light takes 5 us for each km. The packet engine also waits for the acknowledgment.
  for (const auto& [engine, trips] : {std::pair("flow", 1), {"packet", 2}}) {
    const Settings empty = {"network.transport=roce", "jobs.0.traffic.size=0",
                            fmt::format("engine={}", engine)};
    CHECK_THAT(seconds(across_sites, empty) -
                   seconds(across_sites, {empty[0], empty[1], empty[2], "fabric.sites.distance_km=0"}),
               near(trips * 0.5e-3, 0.02));
  }
}

TEST_CASE("equal sites divide their links among the others, under any shape") {
  const auto [shape, sites, ratio] =
      GENERATE(table<std::string, int, int>({{"hosts: 96", 3, 2},
                                             {"hosts: 256, switch: {ports: 16, port_speed: 400G}", 2, 4},
                                             {"hosts: 192, levels: [{down: 8, up: 8}, {down: 6}]", 4, 2}}));
  const Result sized =
      size(simple(fmt::format("{}, sites: {{count: {}, oversubscription: {}}}", shape, sites, ratio)));
  const double each = 1.0 * sized.fabric.hosts / sites;
  const double between_two = each * line_rate / ratio / (sites - 1);
  const std::string yaml =
      simple(fmt::format("{}, sites: {{count: {}, oversubscription: {}}}", shape, sites, ratio),
             fmt::format("{{traffic: {{pattern: shift, distance: {}, size: 1GB}}}}", each));
  for (const char* routing : {"spray", "adaptive"})
    CHECK_THAT(seconds(yaml, {fmt::format("network.routing={}", routing)}), near(each * 1e9 / between_two));
  if (sites % 2 == 1) return;
  CHECK_THAT(sized.bisection->upper_gbps * 1e9 / 8, near(between_two * sites * sites / 4));
  CHECK_THAT(sized.bisection->lower_gbps, near(sized.bisection->upper_gbps));
}

TEST_CASE("a window limits what crosses a long link, and the report says what it needs") {
  const Result result = run(across_sites, {"network.transport=roce", "network.window=1MB"});
  CHECK_THAT(result.jobs[0].time.seconds(), near(1e9 / 1e6 * 1e-3, 0.03));
  CHECK((result.warnings.has("long-link-window") && result.warnings.has("long-link-buffer")));
  const SiteSummary& site = result.fabric.sites.at(0);
  CHECK_THAT(site.window.real(), near(line_rate * 1e-3, 0.02));
  CHECK_THAT(site.border_buffer.real(), near(8 * line_rate * 1e-3, 0.02));
  CHECK(size(across_sites, {"network.transport=roce", "fabric.sites.border_switch=jericho3-chassis"})
            .warnings.empty());
}

TEST_CASE("long links have coherent optics, and no other link has") {
  const Bill bill = built("gpus: 1000, sites: {distance_km: 40, oversubscription: 3}").bill;
  // The smaller site has 496 NICs.
  const auto coherent = std::ranges::find(bill.lines, "coherent 400 Gb/s", &BillLine::item);
  REQUIRE(coherent != bill.lines.end());
  CHECK_THAT(coherent->length_m, near(40'000.0 * static_cast<double>(coherent->count)));
  CHECK_THAT(static_cast<double>(coherent->count), near(496.0 / 3, 0.02));
  CHECK(std::ranges::count(built("gpus: 1000, sites: {distance_km: 0.4}").bill.lines, "coherent 400 Gb/s",
                           &BillLine::item) == 0);
}

TEST_CASE("the diagnosis blames the links between sites, and what-if doubles them") {
  const Result result = what_if(across_sites);
  CHECK_THAT(result.jobs[0].lost->between_sites->seconds(), near(0.06));
  CHECK_THAT(terminal_report(result), has("all to the links between sites") && has("between-sites"));
  const Remedy best = result.what_if.value().at(0);
  CHECK_THAT(best.jobs[0].time.seconds(), near(0.04));
  CHECK(seconds(across_sites, best.settings) == best.jobs[0].time.seconds());
  // Distance alone is theirs too, and a narrow tier within a site is not.
  const LostTime latency =
      run(across_sites, {"network.transport=roce", "jobs.0.traffic.size=0"}).jobs[0].lost.value();
  CHECK_THAT(latency.between_sites->seconds(), near(0.5e-3, 0.02));
  const LostTime inside =
      run(across_sites, {"fabric.levels=[{down: 8, up: 2}, {down: 4}]", "fabric.sites.oversubscription=2"})
          .jobs[0]
          .lost.value();
  CHECK((inside.between_sites == Time{} && inside.capacity > Time{}));
}

TEST_CASE("by_site sends each byte between two sites once each way, where a ring sends it twice") {
  const auto [op, flat, by_site] = GENERATE(table<std::string, double, double>(
      {{"allreduce", 4, 2}, {"reducescatter", 2, 1}, {"allgather", 2, 1}}));
  const auto crossing = [&, op = op](const std::string& more) {
    return bytes_between_sites(run(simple(far_apart, collective(op, "1GiB", more))));
  };
  CHECK_THAT(crossing("algorithm: ring"), near(flat * 63 / 64 * gibibyte));
  CHECK_THAT(crossing("algorithm: by_site"), near(by_site * gibibyte));
  CHECK_THAT(crossing("algorithm: by_site, ranks: 37"), near(by_site * gibibyte));
}

std::string training_on(const std::string& sites, const std::string& more) {
  return "fabric: {" + sites + "}\njobs: [{training: {model: llama3-8b, tp: 4, pp: 4, sequence: 1024" + more +
         "}]";
}

// Whether any link between sites carried traffic of this purpose.
bool crosses_sites(const std::string& yaml, Purpose purpose) {
  const Scenario scenario = read(yaml);
  const Cluster cluster(scenario);
  Warnings ignored;
  const std::vector<PlacedJob> jobs = place_jobs(cluster, scenario, ignored);
  const RunRecord record = run_pass(cluster, jobs, scenario.main_engine(), {.link_loads = true});
  const std::uint32_t wanted = record.loads->classes.of(Label{JobId{0}, purpose});
  return std::ranges::any_of(cluster.fabric().links().list(), [&](LinkId link) {
    return cluster.fabric().leaves_site(link) && record.loads->by_class(link)[wanted] > 0;
  });
}

TEST_CASE("a replica stays within a site, and gradients are reduced within sites first") {
  // Each site has 40 GPUs, which hold two replicas of 16.
  const std::string yaml =
      training_on("gpus: 80, sites: 2", GENERATE("}", ", framework: megatron}", "}, placement: random"));
  const Result result = run(yaml);
  CHECK(result.jobs[0].ranks == 64);
  CHECK(std::ranges::count(result.jobs[0].picks, "by_site", &AlgorithmPick::algorithm) > 0);
  CHECK((crosses_sites(yaml, Purpose::data) && !crosses_sites(yaml, Purpose::pipeline)));
  CHECK(run(training_on("gpus: 80, sites: 2", ", dp: 5}")).warnings.has("replica-spans-sites"));
  CHECK(crosses_sites(training_on("gpus: 64, sites: 2", ", rank_order: tp-dp-pp}"), Purpose::pipeline));
}

TEST_CASE("unlike sites have their own hosts, and a job keeps the pace of its slowest GPU") {
  const std::string unlike =
      "sites: [{gpus: 32, host: dgx-h100, oversubscription: 2}, {racks: 1, host: gb300-nvl72, switch: "
      "sn6600}]";
  const auto compute = [](const std::string& yaml) { return run(yaml).jobs[0].training->compute_s; };
  const Result both = run(training_on(unlike, "}"));
  CHECK((both.fabric.gpus == 32 + 72 && both.jobs[0].ranks == 32 + 64 && both.warnings.has("unlike-gpus")));
  CHECK_THAT(both.fabric.sites[0].oversubscription, near(2));
  CHECK_THAT(both.jobs[0].training->compute_s, near(compute(training_on("gpus: 96", "}")), 0.01));
  CHECK_THAT(compute(training_on(unlike, "}, placement: {site: 1}")),
             near(compute(training_on("racks: 1, host: gb300-nvl72", "}"))));
  const Json stored = json_of(both);
  CHECK(json_of(run(stored["scenario"].dump()))["jobs"] == stored["jobs"]);
}

TEST_CASE("a job in one site is not slowed by the GPUs of another") {
  const std::string alone = "fabric: {hosts: 1}\njobs: [{collective: {op: allreduce, size: 1GB}}]";
  CHECK(seconds(alone, {"fabric={host: mi300x-8, sites: [{hosts: 1}, {hosts: 1, host: dgx-h100}]}",
                        "jobs.0.placement.site=1"}) == seconds(alone));
}

TEST_CASE("every routing joins InfiniBand sites") {
  for (const std::string_view routing : routing_names()) {
    const Result result =
        run(across_sites, {"network.transport=infiniband", fmt::format("network.routing={}", routing)});
    CHECK_THAT(result.congestion->tiers.back().bytes, near(64e9 * (4096 + 26) / 4096, 1e-6));
  }
}

TEST_CASE("sites that cannot be built are refused with the fix") {
  const auto [fabric, message] = GENERATE(table<std::string, std::string>(
      {{"gpus: 64, sites: [{gpus: 32}, {gpus: 16}]", "add up to 48 gpus"},
       {"sites: [{gpus: 32}, {host: dgx-b200}]", "each need a size"},
       {"gpus: 8, sites: 2", "cannot fill 2 sites"},
       {"gpus: 64, sites: {count: 2, host: dgx-b200}", "only a list of sites"},
       {"gpus: 64, sites: {border_switch: qm9700}", "all Ethernet or all InfiniBand"},
       {"gpus: 64, sites: {border_switch: sn2201}", "'border_switch'"},
       {"gpus: 256, levels: [{down: 128}], sites: {oversubscription: 4}", "lower this 'down'"},
       {"gpus: 256, tiers: 1, sites: 2", "raise the sites' 'oversubscription'"},
       {"gpus: 64, sites: {oversubscription: 0.5}", "of 1 or more"},
       {"topology: superpod, sites: 2", "remove 'sites'"}}));
  CHECK_THROWS_WITH(size("fabric: {" + fabric + "}"), has("test.yaml:1:") && has(message));
}

}  // namespace
}  // namespace closim::tests
