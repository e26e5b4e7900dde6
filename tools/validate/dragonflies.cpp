// closim beside BookSim on a dragonfly, and beside Leonardo, which is a Dragonfly+.
#include "base/csv.hpp"
#include "base/format.hpp"
#include "base/hash.hpp"
#include "base/parse_units.hpp"
#include "sim/scenario/simulation.hpp"
#include "tools/process/process.hpp"
#include "tools/validate/tables.hpp"

namespace closim::validate {
namespace {

constexpr int hosts_on_switch = 4;
constexpr int switches_in_group = 8;
constexpr int global_links = 4;  // of a switch
constexpr int groups = switches_in_group * global_links + 1;
constexpr int hosts = groups * switches_in_group * hosts_on_switch;
constexpr int packet_bytes = 4096;

// docs/reference/validation.md says how these were measured.
struct BookSimRate {
  std::string_view routing;
  bool is_uniform;
  double rate;
};
constexpr auto booksim_rates = std::to_array<BookSimRate>(
    {{"minimal", true, 0.896}, {"ugal", true, 0.866}, {"minimal", false, 0.0312}, {"ugal", false, 0.195}});

// Each host sends a packet to every other, at line rate and in an order of its own. An all-to-all's order is
// a series of shifts.
std::string uniform_packets() {
  std::string list = "src,dst,bytes,start\n";
  for (std::uint32_t source = 0; source < hosts; ++source) {
    double start_ns = 0;
    for (const std::uint32_t other : Random(source).permutation(hosts - 1)) {
      list +=
          fmt::format("{},{},{},{:.2f}ns\n", source, (source + 1 + other) % hosts, packet_bytes, start_ns);
      start_ns += packet_bytes / 50.0;
    }
  }
  return list;
}

}  // namespace

// A group's ports reach the others in rising order.
std::string dragonfly_cables() {
  std::string list = "a_device,b_device\n";
  for (int host = 0; host < hosts; ++host) list += fmt::format("host{},s{}\n", host, host / hosts_on_switch);
  for (int group = 0; group < groups; ++group) {
    const int first = group * switches_in_group;
    for (int near = first; near < first + switches_in_group; ++near) {
      for (int far = first; far < near; ++far) list += fmt::format("s{},s{}\n", far, near);
    }
    for (int other = group + 1; other < groups; ++other)
      list += fmt::format("s{},s{}\n", first + (other - 1) / global_links,
                          other * switches_in_group + group / global_links);
  }
  return list;
}

double dragonfly_rate(std::string_view routing, bool is_uniform, std::string_view engine) {
  const ScratchFolder folder;
  const bool has_packets = engine == "packet";
  const std::int64_t bytes = std::int64_t{has_packets ? packet_bytes : 1'000'000} * hosts;
  const std::string job =
      !is_uniform ? fmt::format("traffic: {{pattern: shift, distance: {}, size: {}}}", hosts / groups, bytes)
      : has_packets ? "traffic: {file: " + folder.write("uniform.csv", uniform_packets()) + "}"
                    : fmt::format("collective: {{op: alltoall, size: {}}}", bytes);
  const Scenario scenario = scenario_in_text(
      fmt::format("fabric: {{topology: graph, file: {}, host: {{gpus: 1, nics: 1, "
                  "nic_speed: 400G}}, switch: qm9700, link_latency: 50ns}}\n"
                  "network: {{routing: {}, transport: {}, message_cost: 0}}\nengine: {}\njobs: [{{{}}}]",
                  folder.write("dragonfly.csv", dragonfly_cables()), routing,
                  has_packets ? "infiniband" : "ideal", engine, job),
      "dragonfly");
  const double sent = static_cast<double>(bytes) * (is_uniform ? 1 - 1.0 / hosts : 1);
  return sent / 50e9 / time_jobs(Cluster(scenario), scenario)[0].seconds();
}

// Its nodes are taken to be numbered from 1 through the groups, each on one leaf.
std::vector<PublishedFigure> leonardo_figures(const std::string& reference) {
  const std::string path = reference + "/congestion-data/leonardo-sc24-summary.csv";
  const std::string text = read_text_file(path, {path});
  std::vector<PublishedFigure> figures;
  for (CsvReader csv(text, path, {"benchmark", "split", "label", "run", "median_s", "victim_nodes"}, {});
       csv.next_row();) {
    if (csv.cell(0) != "a2a-nccl/2MiB" || csv.cell(1) != "l 100" || csv.cell(2) != "SL1_hcoll0" ||
        csv.cell(3) < "2024-03-30_18" || csv.cell(3) > "2024-04")
      continue;
    std::vector<std::string> names;
    for (const std::string_view node : split(csv.cell(5), ' '))
      names.push_back(fmt::format("host{}", parse_count(node, {path}) - 1));
    const Scenario scenario = scenario_in_text(
        fmt::format(
            "fabric: {{topology: dragonfly_plus, hosts: 4140, host: {{base: dgx-a100, gpus: 4, nics: 4, "
            "nic_speed: 100G}}, switch: qm8700, "
            "rails: 1, levels: [{{down: 40, up: 18, speed: 200G}}, {{down: 18, up: 22, speed: "
            "200G}}]}}\n"
            "jobs: [{{collective: {{op: alltoall, size: {}MiB, ranks: {}}}, placement: {{hosts: [{}]}}}}]",
            2 * 4 * names.size(), 4 * names.size(), fmt::join(names, ", ")),
        "leonardo");
    figures.push_back({"Leonardo", format_count(names.size(), "node"),
                       1e3 * parse_number(csv.cell(4), {path}),
                       1e3 * time_jobs(Cluster(scenario), scenario)[0].seconds()});
  }
  return figures;
}

std::string dragonflies_table(const std::string& reference) {
  std::string rows =
      "| Routing | Traffic | BookSim | Flow engine | Error | Packet engine | Error "
      "|\n|---|---|---|---|---|---|---|\n";
  for (const auto& [routing, is_uniform, rate] : booksim_rates) {
    rows += fmt::format("| `{}` | {} | {:.3f} |", routing, is_uniform ? "Uniform" : "Each group to the next",
                        rate);
    for (const std::string_view engine : {"flow", "packet"}) {
      const double own = dragonfly_rate(routing, is_uniform, engine);
      rows += fmt::format(" {:.3f} | {} |", own, signed_percent(own / rate - 1));
    }
    rows += '\n';
  }
  rows += "\n| All-to-all on Leonardo | Measured ms | closim | Error |\n|---|---|---|---|\n";
  for (const PublishedFigure& figure : leonardo_figures(reference))
    rows += fmt::format("| {} | {:.2f} | {:.2f} | {} |\n", figure.name, figure.published, figure.predicted,
                        signed_percent(figure.error()));
  return rows;
}

}  // namespace closim::validate
