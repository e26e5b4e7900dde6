// The subnet manager beside the real OpenSM.
#include <cstdio>

#include "tools/bench/bench.hpp"

namespace closim::bench {
namespace {

constexpr const char* verbose = "0x07";

// The time of day of the first line that holds `text`: "Dec 25 10:35:11 123456 [thread] ...".
double logged_at(const std::string& log, std::string_view text) {
  const std::size_t place = log.find(text);
  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;
  if (place == std::string::npos ||
      std::sscanf(log.substr(log.rfind('\n', place) + 1, 40).c_str(), "%*s %*d %d:%d:%d %d", &hour, &minute,
                  &second, &microsecond) != 4) {
    throw std::runtime_error(fmt::format("OpenSM's log has no line '{}'", text));
  }
  return hour * 3600.0 + minute * 60 + second + microsecond / 1e6;
}

std::string infiniband(int hosts, int ports, const std::string& engine) {
  return fmt::format(
      "fabric: {{hosts: {}, host: {{gpus: 1, nics: 1, nic_speed: 200G}}, switch: {{base: qm8700, ports: "
      "{}}}}}\n"
      "network: {{routing: {}}}\n",
      hosts, ports, engine);
}

}  // namespace

void opensm_suite(Bench& bench) {
  Table table("lrrrrr", {{"Engine", "OpenSM, 8,192 hosts", "closim", "Speedup", "closim, 45,000 hosts",
                          "Peak memory"}});
  double least_speedup = INFINITY;
  double most_memory = 0;
  for (const std::string engine : {"minhop", "ftree"}) {
    const std::string scenario = infiniband(8192, 32, engine);
    const OpenSmRun peer =
        run_opensm(run_checked({CLOSIM_PROGRAM, "export", "-", "--format", "ibnetdiscover"}, scenario).out,
                   engine, {}, verbose);
    if (peer.engine != engine) throw std::runtime_error("OpenSM fell back from " + engine);
    const double theirs = logged_at(peer.log, engine == "ftree" ? "FatTree routing is done"
                                                                : "tables configured on all switches") -
                          logged_at(peer.log, "building routing with");
    const double ours =
        fastest(5, "routing_s", {"size", "-", "--threads", "1"}, scenario)["run"]["routing_s"];
    const nlohmann::json full =
        fastest(1, "routing_s", {"routes", "-"}, infiniband(45000, 64, engine))["run"];
    table.add({engine, seconds_cell(theirs), seconds_cell(ours), fmt::format("{:.0f}x", theirs / ours),
               seconds_cell(full["routing_s"]), format_bytes(full["peak_rss_bytes"])});
    least_speedup = std::min(least_speedup, theirs / ours);
    most_memory = std::max<double>(most_memory, full["peak_rss_bytes"]);
  }
  fmt::print("{}", table.text());
  bench.at_least("speedup, the lesser", least_speedup, 30);
  bench.at_most("a full subnet, GiB", most_memory / gibibyte, 2);
}

}  // namespace closim::bench
