// How time and memory grow with jobs, flows, faults and switches. Each row is a scenario and a harder one.
#include "base/hash.hpp"
#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

std::string many_jobs(std::uint32_t jobs) {
  std::string yaml = fmt::format("fabric: {{gpus: {}, tiers: 3}}\njobs:\n", 16 * jobs);
  for (std::uint32_t job = 0; job < jobs; ++job)
    yaml += "  - {collective: {op: allreduce, size: 100MB, ranks: 16}}\n";
  return yaml;
}

// Each host sends unequal flows at time 0, to the next eight.
std::string many_flows(const ScratchFolder& folder, std::uint32_t flows) {
  const std::uint32_t hosts = flows / 8;
  Random random(1);
  std::string csv = "src,dst,bytes\n";
  for (std::uint32_t flow = 0; flow < flows; ++flow)
    csv += fmt::format("{},{},{}\n", flow / 8, (flow / 8 + 1 + flow % 8) % hosts,
                       1'000'000 * (1 + random.below(4)));
  return fmt::format(
      "fabric: {{hosts: {}, tiers: 3, host: {{gpus: 1, nics: 1, nic_speed: 400G}}}}\n"
      "jobs: [{{traffic: {{file: '{}'}}}}]\n",
      hosts, folder.write(fmt::format("{}.csv", flows), csv));
}

// Cables between switches fail all through the step, each for 20 ms.
std::string many_faults(std::uint32_t faults) {
  constexpr std::uint32_t gpus = 8192;
  Random random(1);
  std::string yaml = fmt::format(
      "fabric: {{gpus: {}}}\nnetwork: {{reroute_delay: 1ms}}\njobs: [{{training: {{model: "
      "llama3-70b, tp: 8, pp: 4, global_batch: 2048}}}}]\nfaults:\n",
      gpus);
  for (std::uint32_t fault = 0; fault < faults; ++fault) {
    const std::uint32_t at = 1 + random.below(2'000'000);
    yaml += fmt::format("  - {{link: {}, at: {}us, until: {}us}}\n", 4 * gpus + random.below(2 * gpus), at,
                        at + 20'000);
  }
  return yaml;
}

std::string sprayed(std::uint32_t gpus, std::string_view placement = "random",
                    std::string_view faults = "{random_links: 1%}") {
  return fmt::format(
      "fabric: {{gpus: {}, tiers: 3}}\nnetwork: {{routing: spray}}\nfaults: [{}]\njobs: [{{training: "
      "{{model: llama3-70b, tp: 8, pp: 4}}, placement: {}}}]\n",
      gpus, faults, placement);
}

// Three rings through the switches in random orders, with two hosts on each.
std::string random_graph(const ScratchFolder& folder, std::uint32_t switches) {
  Random random(1);
  std::string csv = "a_device,b_device\n";
  for (std::uint32_t host = 0; host < 2 * switches; ++host)
    csv += fmt::format("host{},s{}\n", host, host / 2);
  for (int ring = 0; ring < 3; ++ring) {
    const std::vector<std::uint32_t> order = random.permutation(switches);
    for (std::uint32_t at = 0; at < switches; ++at)
      csv += fmt::format("s{},s{}\n", order[at], order[(at + 1) % switches]);
  }
  return fmt::format("fabric: {{file: '{}'}}", folder.write(fmt::format("graph{}.csv", switches), csv));
}

// Of the whole process, the best of three.
Cost cost_of(const std::string& verb, const std::string& scenario) {
  Cost cost{INFINITY, 0};
  for (int run = 0; run < 3; ++run) {
    const ProgramRun outcome = run_closim({verb, "-", "--json", "--quiet"}, scenario);
    cost = {std::min(cost.seconds, outcome.seconds),
            nlohmann::json::parse(outcome.out).value("/run/peak_rss_bytes"_json_pointer, 0.0)};
  }
  return cost;
}

}  // namespace

void growth_suite(Bench& bench) {
  const ScratchFolder folder;
  Table table("lrrrr", {{"From and to", "Time", "Memory", "Time", "Memory"}});
  const auto grow = [&](const std::string& name, const std::string& before, const std::string& after,
                        const std::string& verb = "run") {
    const Cost from = cost_of(verb, before);
    const Cost to = cost_of(verb, after);
    table.add({name, seconds_cell(from.seconds), format_bytes(from.bytes), seconds_cell(to.seconds),
               format_bytes(to.bytes)});
    return Cost{to.seconds / from.seconds, to.bytes / from.bytes};
  };
  bench.at_most("time for 10 times the jobs",
                grow("1,000 to 10,000 jobs", many_jobs(1000), many_jobs(10'000)).seconds, 15);
  bench.at_most(
      "time for 10 times the flows at once",
      grow("40,000 to 400,000 flows", many_flows(folder, 40'000), many_flows(folder, 400'000)).seconds, 15);
  bench.at_most("time for 10 times the timed faults",
                grow("500 to 5,000 timed faults", many_faults(500), many_faults(5000)).seconds, 15);
  bench.at_most(
      "memory for 10 times the GPUs, sprayed around faults",
      grow("3,200 to 32,000 scattered GPUs, sprayed around faults", sprayed(3200), sprayed(32'000)).bytes,
      12);
  for (const auto& [gpus, placement] :
       {std::pair(131'072U, "packed"), {16'384U, "random"}, {32'768U, "random"}}) {
    const std::string name =
        fmt::format("1% of links down under spraying, {} GPUs, {}", format_count(gpus), placement);
    bench.at_most("time with " + name,
                  grow(name, sprayed(gpus, placement, ""), sprayed(gpus, placement)).seconds, 2);
  }
  for (const std::string verb : {"size", "routes"}) {
    const auto ratio = [&](const std::string& name, const std::string& before, const std::string& after) {
      bench.at_most(fmt::format("time of {} for 10 times the switches, {}", verb, name),
                    grow(fmt::format("{}, {}", verb, name), before, after, verb).seconds, 15);
    };
    ratio("Ethernet from 3,200 GPUs", "fabric: {gpus: 3200}", "fabric: {gpus: 32000}");
    ratio("InfiniBand from 3,200 GPUs", "fabric: {gpus: 3200, switch: qm9700}",
          "fabric: {gpus: 32000, switch: qm9700}");
    ratio("a random graph from 800", random_graph(folder, 800), random_graph(folder, 8000));
  }
  bench.at_most(
      "seconds to check 64 sites",
      cost_of("check",
              "fabric: {gpus: 65536, sites: {count: 64, border_switch: {ports: 256, port_speed: 400G}}}")
          .seconds,
      1);
  fmt::print("{}", table.text());
}

}  // namespace closim::bench
