#include <set>

#include "support/catch.hpp"
#include "support/scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

TEST_CASE("an incast takes the time of all its bytes on one link") {
  CHECK_THAT(seconds(simple("hosts: 33", "{traffic: {pattern: incast, size: 1GiB}}")),
             near(32 * gibibyte / line_rate));
}

TEST_CASE("in a permutation every rank sends once and receives once, never from itself") {
  std::set<std::uint32_t> sources;
  std::set<std::uint32_t> destinations;
  for (const Recording::Flow& flow :
       record(simple("hosts: 101", "{traffic: {pattern: permutation, size: 1MB}}")).flows) {
    CHECK((sources.insert(flow.source).second && destinations.insert(flow.destination).second &&
           flow.source != flow.destination));
  }
  CHECK(sources.size() == 101);
}

TEST_CASE("Poisson traffic offers the stated load with the stated mean size") {
  const Recording got = record(simple(
      "hosts: 64", "{traffic: {pattern: poisson, size: 1MB, spread: 10, load: 0.3, flows_per_rank: 100}}"));
  double bytes = 0;
  double last = 0;
  for (const Recording::Flow& flow : got.flows) {
    bytes += static_cast<double>(flow.bytes);
    last = std::max(last, flow.start);
  }
  CHECK_THAT(bytes, near(6400 * 1e6, 0.03));
  CHECK_THAT(bytes / last / 64 / line_rate, near(0.3, 0.05));
}

TEST_CASE("a CSV file gives flows and their starts, however it was saved") {
  const ScratchFolder folder;
  const std::string text = GENERATE(
      "src,dst,bytes,start_s\n0,2,50000000,0\n1,2,50000000,0.0005\n",
      "\xEF\xBB\xBFMy flows\r\n\r\nStart_s;Bytes;Src;Dst\r\n0;50000000;0;2\r\n;;;\r\n0,0005;\"50MB\";1;2");
  const Recording got =
      record(simple("hosts: 4", "{traffic: {file: " + folder.write("flows.csv", text) + "}}"));
  REQUIRE(got.flows.size() == 2);
  // The first is half sent when the second starts.
  CHECK_THAT(got.flows[0].finish, near(1.5e-3));
  CHECK_THAT(got.flows[1].finish, near(2e-3));
}

TEST_CASE("a bad CSV row is an error that names its line") {
  const ScratchFolder folder;
  const std::string row = GENERATE("0,9,100", "0,1,lots", "0,1", "-1,1,100");
  const std::string file = folder.write("flows.csv", "src,dst,bytes\n0,1,5\n" + row + "\n");
  CHECK_THROWS_WITH(read(simple("hosts: 4", "{traffic: {file: " + file + "}}")), has("flows.csv:3:"));
}

TEST_CASE("a job that is too large is an error with both numbers") {
  CHECK_THROWS_WITH(read(simple("hosts: 128", collective("allreduce", "1MB", "ranks: 200"))),
                    has("200 GPUs") && has("128"));
}

TEST_CASE("random placement moves whole hosts, and follows the seed") {
  const std::string yaml =
      "fabric: {gpus: 512}\njobs: [{collective: {op: allreduce, size: 1MB, ranks: 64, group: 8}, placement: "
      "random}]";
  const auto first_link = [&](const std::string& seed) {
    return record(yaml, {seed}).flows.at(0).links.at(0);
  };
  CHECK(run(yaml).congestion->tiers[0].bytes == 0);
  CHECK(first_link("seed=1") == first_link("seed=1"));
  CHECK(first_link("seed=1") != first_link("seed=2"));
}

}  // namespace
}  // namespace closim::tests
