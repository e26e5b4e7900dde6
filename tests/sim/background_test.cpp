#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/scenarios.hpp"
#include "tools/process/process.hpp"

namespace closim::tests {
namespace {

// Three leaves of two hosts, with one uplink each. Both jobs send into the middle leaf.
struct Neighbors {
  [[nodiscard]] Result run_with(const std::string& background, const Settings& settings = {}) const {
    return run(simple("hosts: 5, switch: {ports: 3, port_speed: 400G}, oversubscription: 2",
                      fmt::format("{{traffic: {{file: {}}}}}, {{{}}}", large, background)),
               settings);
  }

  ScratchFolder folder;
  std::string large = folder.write("large.csv", "src,dst,bytes\n0,2,100MB\n");
  std::string small = folder.write("small.csv", "src,dst,bytes\n1,0,10MB\n");
  std::string repeated = fmt::format("traffic: {{file: {}, repeat: true}}", small);
  double alone_s = 100e6 / line_rate;
};

TEST_CASE_METHOD(Neighbors, "background traffic takes half of a shared link until the other job ends") {
  CHECK_THAT(run_with(fmt::format("traffic: {{file: {}}}", small)).jobs[0].time.seconds(),
             near(1.1 * alone_s, 1e-6));
  const Result result = run_with(repeated);
  CHECK_THAT(result.jobs[0].time.seconds(), near(2 * alone_s, 1e-6));
  CHECK_THAT(result.jobs[0].slowdown, near(2, 1e-6));
  CHECK(result.jobs[1].background);
  CHECK_THAT(result.jobs[1].time.seconds(), near(2 * alone_s, 1e-6));
}

TEST_CASE_METHOD(Neighbors, "background traffic that starts late slows only the rest") {
  CHECK_THAT(run_with("start: 1ms, " + repeated).jobs[0].time.seconds(),
             near(1e-3 + 2 * (alone_s - 1e-3), 1e-6));
  CHECK_THAT(run_with("start: 1s, " + repeated).jobs[0].time.seconds(), near(alone_s, 1e-6));
}

TEST_CASE_METHOD(Neighbors, "background traffic repeats on the packet engine too") {
  const Result result = run_with(repeated, {"engine=packet", "network.transport=infiniband"});
  // Headers add 2%, and the background pauses for a round trip between its messages.
  CHECK_THAT(result.jobs[0].time.seconds(), near(2 * alone_s, 0.1));
}

TEST_CASE("with no other job, background traffic is sent once") {
  CHECK_THAT(seconds(simple("hosts: 4", "{traffic: {pattern: permutation, size: 1MB, repeat: true}}")),
             near(1e6 / line_rate, 1e-6));
}

}  // namespace
}  // namespace closim::tests
