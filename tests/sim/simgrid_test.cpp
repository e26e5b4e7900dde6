// Runs SimGrid's recorded cases through the flow engine, on a fabric that is wired to give each flow its
// path.
#include <fstream>
#include <map>

#include "sim/executor/execute.hpp"
#include "sim/flow/flow_engine.hpp"
#include "support/catch.hpp"

namespace closim::tests {
namespace {

using Hops = std::map<std::pair<NodeId, EndpointId>, LinkId>;

class ListedRouter final : public Router {
 public:
  ListedRouter(const Fabric& fabric, Hops hops) : Router(fabric, {}, {}), hops_(std::move(hops)) {}
  [[nodiscard]] std::span<const LinkId> next_links(NodeId at, Destination destination) const override {
    return {&hops_.at({at, destination.endpoint}), 1};
  }

 private:
  Hops hops_;
};

// Each of the case's links joins two switches of its own, and cables too fast to matter chain them into
// paths. Flow f goes from GPU 2f to GPU 2f+1.
struct Case {
  explicit Case(std::istream&& in) {
    std::string word;
    std::uint32_t count = 0;
    in >> word >> count;
    parts.cable_types.push_back({0, BitRate{4'000'000'000'000'000'000}, {}});
    for (std::uint32_t link = 0; link < count; ++link) {
      std::int64_t gbps = 0;
      in >> gbps;
      parts.cable_types.push_back({1, BitRate{gbps * 1'000'000'000}, {}});
      parts.nodes.resize(parts.nodes.size() + 2);
    }
    const std::uint32_t links = count;
    in >> word >> count;
    std::vector<std::vector<std::uint32_t>> paths(count);
    for (auto& path : paths) read_flow(in, path);
    const CableId first_link{size32(parts.cables)};
    for (std::uint32_t link = 0; link < links; ++link)
      parts.cables.add({{NodeId{2 * link}, NodeId{2 * link + 1}}, {}, link + 1});
    for (std::uint32_t flow = 0; flow < count; ++flow) {
      const EndpointId destination{2 * flow + 1};
      hops[{NodeId{2 * paths[flow].back() + 1}, destination}] = down_link(destination);
      for (std::size_t hop = 0; hop < paths[flow].size(); ++hop) {
        const NodeId entry{2 * paths[flow][hop]};
        hops[{entry, destination}] = up_link(first_link + paths[flow][hop]);
        if (hop == 0) continue;
        const NodeId exit{2 * paths[flow][hop - 1] + 1};
        hops[{exit, destination}] = up_link(parts.cables.add({{exit, entry}, {}, 0}));
      }
    }
  }

  void read_flow(std::istream& in, std::vector<std::uint32_t>& path) {
    double start_us = 0;
    Bytes bytes;
    std::size_t length = 0;
    in >> start_us >> bytes.value >> length;
    path.resize(length);
    for (std::uint32_t& link : path) in >> link;
    add_host(NodeId{2 * path.front()});
    job.workload.programs.back().add(
        {.kind = OpKind::put, .peer = 1, .size = bytes, .not_before = Time::from_seconds(start_us / 1e6)});
    add_host(NodeId{2 * path.back() + 1});
  }

  void add_host(NodeId leaf) {
    const std::uint32_t n = size32(parts.hosts);
    const IdRange<EndpointId> port{EndpointId{n}, EndpointId{n + 1}};
    const HostId host = parts.hosts.add({{GpuId{n}, GpuId{n + 1}}, port});
    job.gpus.push_back(parts.gpus.add({host, DomainId{n}, port, {}}));
    parts.cables.add({{parts.nodes.add({.kind = NodeKind::adapter, .host = host}), leaf}, {}, 0});
    job.workload.programs.emplace_back();
    job.workload.program_of.add(n);
  }

  FabricParts parts;
  Hops hops;
  PlacedJob job{JobId{0}, "case", {}, {}, Workload()};
};

TEST_CASE("finish times equal SimGrid's") {
  const std::string name = GENERATE("hand", "permutation_1024", "poisson_128", "alltoall_128");
  CAPTURE(name);
  const std::string stem = TEST_DATA "/simgrid/" + name;
  const Case loaded{std::ifstream(stem + ".case")};
  const Fabric fabric(loaded.parts);
  std::map<std::uint32_t, double> finish_us;
  const EngineHooks hooks{
      {}, [&](const EdgeRecord& r) { finish_us[r.edge.source.value / 2] = r.finish.seconds() * 1e6; }};
  execute({.jobs = {&loaded.job, 1},
           .network = {NetworkSpec{}, Models{}, {}, 1, std::make_shared<ListedRouter>(fabric, loaded.hops)},
           .hooks = hooks},
          flow::make_flow_engine);

  std::ifstream expected(stem + ".expected");
  std::uint32_t flow = 0;
  for (double time_us = 0; expected >> flow >> time_us;)
    REQUIRE_THAT(finish_us.at(flow), near(time_us, 1e-6));
  CHECK(flow + 1 == finish_us.size());
}

}  // namespace
}  // namespace closim::tests
