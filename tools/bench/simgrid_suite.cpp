// The flow engine beside SimGrid, on the same flows and paths.

#include "base/hash.hpp"
#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

constexpr int closim_runs = 5;
constexpr double simgrid_limit_s = 120;

struct Comparison {
  double speedup;
  double difference;  // 0 if SimGrid did not finish
};

// A three-tier fat tree of k-port switches, which has k^3/4 hosts. A flow has one path, as in SimGrid.
std::string fat_tree(int k, const std::string& job) {
  return fmt::format(
      "fabric: {{hosts: {}, host: {{gpus: 1, nics: 1, nic_speed: 400G}}, switch: {{ports: {}, port_speed: "
      "400G}}}}\n"
      "network: {{transport: ideal, routing: ecmp, channels: 1}}\njobs: [{}]\n",
      k * k * k / 4, k, job);
}

// Every pair of ranks, with sizes that are log-uniform from 0.5 to 5 MB.
std::string dense_job(const ScratchFolder& folder, int ranks) {
  Random random(1);
  std::string csv = "src,dst,bytes\n";
  for (int pair = 0; pair < ranks * ranks; ++pair) {
    if (pair / ranks == pair % ranks) continue;
    csv += fmt::format("{},{},{:.0f}\n", pair / ranks, pair % ranks, 5e5 * std::pow(10, random.uniform()));
  }
  return fmt::format("{{traffic: {{file: '{}'}}}}", folder.write("dense.csv", csv));
}

Comparison compare(const std::string& name, const std::string& scenario, Table& table) {
  const ScratchFolder folder;
  const std::string links = folder.path("links.csv");
  const std::string flows = folder.path("flows.csv");
  fastest(1, "engine_s", {"run", "-", "--links", links, "--flows", flows}, scenario);
  const nlohmann::json ours =
      fastest(closim_runs, "engine_s", {"run", "-", "--threads", "1"}, scenario)["run"];
  const double process_s = run_closim({"run", "-", "--threads", "1", "--quiet"}, scenario).seconds;
  const std::optional<ProgramRun> peer = run_within(simgrid_limit_s, {SIMGRID_PEER, links, flows});
  const bool finished = peer.has_value();
  const nlohmann::json theirs = finished ? nlohmann::json::parse(peer->out)
                                         : nlohmann::json{{"simulate_s", simgrid_limit_s}, {"difference", 0}};
  const double simgrid_s = theirs["simulate_s"];
  const double closim_s = ours["engine_s"];
  const Comparison result{simgrid_s / closim_s, theirs["difference"]};
  const std::string_view bound = finished ? "" : "> ";
  table.add({name, format_count(ours["flows"]), fmt::format("{}{:.3g} s", bound, simgrid_s),
             seconds_cell(closim_s), fmt::format("{}{:.0f}x", bound, result.speedup),
             finished ? fmt::format("{:.0e}", result.difference) : "",
             fmt::format("{}{:.0f}x", bound, (finished ? peer->seconds : simgrid_limit_s) / process_s)});
  return result;
}

}  // namespace

void simgrid_suite(Bench& bench) {
  const ScratchFolder folder;
  Table table("lrrrrrr",
              {{"Case", "Flows", "SimGrid", "closim", "Speedup", "Largest difference", "Whole process"}});
  const std::vector<Comparison> sparse = {
      compare("Unequal permutation, 8,192 hosts",
              fat_tree(32, "{traffic: {pattern: permutation, size: 2MB, spread: 100}}"), table),
      compare("Poisson arrivals, 1,024 hosts",
              fat_tree(16, "{traffic: {pattern: poisson, size: 2MB, spread: 100}}"), table),
      compare("Scattered all-to-all in groups of 8, 1,024 hosts",
              fat_tree(16, "{collective: {op: alltoall, size: 16MB, group: 8}, placement: random}"), table)};
  const std::vector<Comparison> dense = {
      compare("Dense unequal all-to-all, 32 hosts", fat_tree(8, dense_job(folder, 32)), table),
      compare("Dense unequal all-to-all, 128 hosts", fat_tree(8, dense_job(folder, 128)), table)};
  fmt::print("{}", table.text());

  bench.at_least("speedup, geometric mean of the first three",
                 std::cbrt(sparse[0].speedup * sparse[1].speedup * sparse[2].speedup), 500);
  bench.at_least("speedup, least of the first three",
                 std::ranges::min(sparse, {}, &Comparison::speedup).speedup, 30);
  bench.at_least("speedup, least on dense all-to-all",
                 std::ranges::min(dense, {}, &Comparison::speedup).speedup, 1);
  bench.at_most("relative difference in a finish time",
                std::max(std::ranges::max(sparse, {}, &Comparison::difference).difference,
                         std::ranges::max(dense, {}, &Comparison::difference).difference),
                1e-6);
}

}  // namespace closim::bench
