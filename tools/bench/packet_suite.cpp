// The packet engine beside htsim, and how its cost grows.
#include "base/text.hpp"
#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

std::vector<std::string> permutation(const std::string& example, int hosts, int ports,
                                     const std::string& traffic, int threads) {
  return {"run",       example,
          "--set",     fmt::format("fabric.gpus={}", hosts),
          "--set",     fmt::format("fabric.switch.ports={}", ports),
          "--set",     "jobs.0.traffic." + traffic,
          "--threads", std::to_string(threads)};
}

double process_seconds(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), CLOSIM_PROGRAM);
  double best = INFINITY;
  for (int run = 0; run < 3; ++run) best = std::min(best, run_checked(arguments).seconds);
  return best;
}

struct Peer {
  std::string name;
  std::string example;
  std::string flag;
  std::string program;  // empty unless the user gives it
  std::string_view options;
};

void compare_with(const Peer& peer, Bench& bench) {
  const double serial = process_seconds(permutation(peer.example, 1024, 16, "file=" PERM_1024, 1));
  const double parallel = process_seconds(permutation(peer.example, 1024, 16, "file=" PERM_1024, 2));
  fmt::print("  perm_1024 in {} takes closim {:.3g} s on one thread, and {:.3g} s on two\n", peer.example,
             serial, parallel);
  bench.at_least("speedup on two threads", serial / parallel, 1.6);
  if (peer.program.empty())
    return fmt::print("  To compare with {}, give {} and its path.\n", peer.name, peer.flag);
  const ScratchFolder folder;
  std::vector<std::string> command = {"env", "--chdir=" + folder.path(),
                                      std::filesystem::absolute(peer.program).string(), "-tm", PERM_1024};
  for (const std::string_view options :
       {std::string_view("-nodes 1024 -linkspeed 400000 -strat ecmp_host -seed 13 -end 320 -tiers 3 "
                         "-hop_latency 1 -switch_latency 0"),
        peer.options}) {
    for (const std::string_view word : split(options, ' ')) command.emplace_back(word);
  }
  const double seconds = run_checked(command).seconds;
  fmt::print("  It takes {} {:.3g} s\n", peer.name, seconds);
  bench.at_least("speedup over " + peer.name, seconds / serial, 15);
}

}  // namespace

void packet_suite(Bench& bench) {
  compare_with({"htsim_roce", "peers/htsim-roce", "--htsim", bench.htsim,
                "-paths 1 -mtu 4000 -q 5000 -pfc_thresholds 60 80"},
               bench);
  compare_with({"htsim_uec", "peers/htsim-uec", "--uet-htsim", bench.uet_htsim,
                "-paths 256 -mtu 4064 -load_balancing_algo oblivious"},
               bench);
  Table table("rrrrr", {{"Hosts", "Threads", "Packet hops", "Each", "Peak memory"}});
  const auto measure = [&](int hosts, int ports, int threads, int runs) {
    const nlohmann::json run =
        fastest(runs, "engine_s", permutation("peers/htsim-roce", hosts, ports, "size=2MB", threads))["run"];
    const double each = run["engine_s"].get<double>() / run["packet_hops"].get<double>();
    table.add({format_count(static_cast<std::uint64_t>(hosts)), std::to_string(threads),
               format_count(run["packet_hops"]), fmt::format("{:.0f} ns", each * 1e9),
               format_bytes(run["peak_rss_bytes"])});
    return std::pair(each, run["peak_rss_bytes"].get<double>());
  };
  const double small = measure(1024, 16, 1, 3).first;
  const double large = measure(65536, 64, 1, 1).first;
  const double memory = measure(131072, 128, 2, 1).second;
  fmt::print("{}", table.text());
  bench.at_most("cost of a hop at 65,536 hosts over 1,024", large / small, 2);
  bench.at_most("131,072 hosts, GiB", memory / gibibyte, 4);
}

}  // namespace closim::bench
