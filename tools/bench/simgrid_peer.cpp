// Runs the flows of closim's --flows file through SimGrid, over the links of its --links file.
//
//   simgrid_peer LINKS.csv FLOWS.csv
//
// Prints the seconds that simulating took, and the largest relative difference in a flow's finish time.

#include <simgrid/s4u.hpp>

#include "base/csv.hpp"
#include "base/input_file.hpp"
#include "base/machine.hpp"

namespace closim::bench {
namespace {

namespace s4u = simgrid::s4u;

// SimGrid merges events within 1e-9 of its time unit, so that unit is a microsecond here.
constexpr double units_per_second = 1e6;

struct PeerFlow {
  double start;
  double closim_finish;
  std::uint64_t bytes;
  s4u::Host* sender;
  s4u::CommPtr transfer = {};
};

double number(std::string_view text) { return std::stod(std::string(text)); }

// In a star zone, the route from a host to the sink is that host's own list of links.
std::vector<PeerFlow> build_platform(s4u::NetZone& zone, const std::string& links_file,
                                     const std::string& flows_file) {
  std::vector<s4u::Link*> links;
  const std::string link_text = read_text_file(links_file, {links_file});
  for (CsvReader rows(link_text, links_file, {"link", "gbps"}, {}); rows.next_row();) {
    links.push_back(
        zone.create_link(std::string(rows.cell(0)), number(rows.cell(1)) * 1e9 / 8 / units_per_second)
            ->seal());
  }
  std::vector<PeerFlow> flows;
  const std::string flow_text = read_text_file(flows_file, {flows_file});
  for (CsvReader rows(flow_text, flows_file, {"start_s", "finish_s", "bytes", "links"}, {});
       rows.next_row();) {
    std::vector<s4u::LinkInRoute> path;
    for (const std::string_view link : split(rows.cell(3), ' '))
      path.emplace_back(links.at(std::stoul(std::string(link))));
    s4u::Host* const sender = zone.create_host(fmt::format("sender{}", flows.size()), 1.0)->seal();
    zone.add_route(sender->get_netpoint(), nullptr, nullptr, nullptr, path, false);
    flows.push_back({.start = number(rows.cell(0)) * units_per_second,
                     .closim_finish = number(rows.cell(1)) * units_per_second,
                     .bytes = std::stoull(std::string(rows.cell(2))),
                     .sender = sender});
  }
  std::ranges::stable_sort(flows, {}, &PeerFlow::start);
  return flows;
}

void compare(const s4u::Engine& engine, const std::string& links_file, const std::string& flows_file) {
  s4u::NetZone& zone = *s4u::create_star_zone("fabric");
  std::vector<PeerFlow> flows = build_platform(zone, links_file, flows_file);
  s4u::Host* const sink = zone.create_host("sink", 1.0)->seal();
  zone.add_route(nullptr, sink->get_netpoint(), nullptr, nullptr, {}, false);
  zone.seal();
  std::unordered_map<const s4u::Activity*, double> finish;
  s4u::Activity::on_completion_cb(
      [&](const s4u::Activity& done) { finish[&done] = s4u::Engine::get_clock(); });

  const Stopwatch watch;
  for (PeerFlow& flow : flows) {
    if (flow.start > s4u::Engine::get_clock()) engine.run_until(flow.start);
    flow.transfer = s4u::Comm::sendto_async(flow.sender, sink, flow.bytes);
  }
  engine.run();
  const double seconds = watch.seconds();

  double worst = 0;
  for (const PeerFlow& flow : flows)
    worst = std::max(worst, std::abs(flow.closim_finish / finish.at(flow.transfer.get()) - 1));
  fmt::print("{{\"simulate_s\": {}, \"difference\": {}}}\n", seconds, worst);
}

}  // namespace
}  // namespace closim::bench

int main(int argc, char** argv) {
  try {
    const simgrid::s4u::Engine engine(&argc, argv);
    if (argc != 3) throw std::runtime_error("usage: simgrid_peer LINKS.csv FLOWS.csv");
    // Nothing but max-min sharing.
    for (const char* setting :
         {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "maxmin/precision:1e-10"}) {
      simgrid::s4u::Engine::set_config(setting);
    }
    closim::bench::compare(engine, argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
