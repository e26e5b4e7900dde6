#include <cmath>
#include <map>

#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

const std::string cluster = "fabric: {hosts: 4, switch: qm9700}";

TEST_CASE("closim collective counts sizes and bandwidths as nccl-tests does") {
  const nlohmann::json rows = cli_json({"collective", "-", "all_reduce", "-b", "1M", "-e", "8G", "-f", "2"},
                                       simple("hosts: 8"))["rows"];
  CHECK(rows.size() == 14);
  CHECK(rows.back()["size_bytes"] == 1LL << 33);
  CHECK_THAT(rows.back()["busbw_gbyte_s"].get<double>(), near(50, 1e-6));
  CHECK_THAT(cli({"collective", "-", "allgather", "-b", "4000MB", "-e", "4000MB"}, simple("hosts: 8")).out,
             has("  4000000000     125000000     float    none      -1  70000.00   57.14   50.00") &&
                 has("algorithm ring"));
  CHECK(cli({"collective", "tiny", "allreduce", "-f", "1"}).status == 2);
}

TEST_CASE("a comparison reads old and prefixed logs, and takes the ranks from the log") {
  const ScratchFolder folder;
  const std::string log = folder.write(
      "log",
      "[1,0]<stdout>:#  Rank 0 Pid 1 on a device 0\n[1,0]<stdout>:#  Rank 1 Pid 2 on b device 0\n"
      "a:1:1 [0] NCCL INFO comm rank 0 nranks 2\n[1,0]<stdout>:1000000000 250000000 float sum 25000 40.00 "
      "40.00 0e+00 1 1 1 0e+00\n");
  const nlohmann::json result =
      cli_json({"collective", "-", "allreduce", "--compare", log}, simple("hosts: 8"));
  CHECK(result["ranks"] == 2);
  CHECK_THAT(result["rows"][0]["time_error"].get<double>(), near(20.0 / 25 - 1));
  CHECK_THAT(cli({"collective", "-", "allreduce", "--compare",
                  folder.write("log", "#\n1000000000 250000000 float sum -1 2500")},
                 cluster)
                 .err,
             has("log:2:") && has("cut short"));
}

TEST_CASE("a fit finds the figures that a log was made with") {
  const ScratchFolder folder;
  const std::string log = folder.write(
      "log", cli({"collective", "-", "allgather", "-b", "1K", "-f", "4", "--ranks", "8", "--set",
                  "fabric.host={base: dgx-h100, gpu: {nvlink_efficiency: 0.7, latency_scale: 3}}"},
                 cluster)
                 .out);
  const nlohmann::json overrides =
      cli_json({"collective", "-", "allgather", "--ranks", "8", "--compare", log, "--fit"},
               cluster)["fit"]["overrides"];
  CHECK(overrides.size() == 2);
  CHECK_THAT(overrides["fabric.host.gpu.nvlink_efficiency"].get<double>(), near(0.7, 0.01));
  CHECK_THAT(overrides["fabric.host.gpu.latency_scale"].get<double>(), near(3, 0.01));
}

TEST_CASE("a timeline's slices never overlap on a thread, and end with the job") {
  const ScratchFolder folder;
  const nlohmann::json result =
      cli_json({"run", "-", "--timeline", folder.path("t.json"), "--timeline-ranks", "4"},
               "fabric: {gpus: 64}\njobs: [{training: {model: mixtral-8x22b, tp: 2, pp: 4, ep: 4}}]");
  std::map<int, double> busy_until;
  std::map<std::string, int> names;
  double last = 0;
  const nlohmann::json timeline = nlohmann::json::parse(folder.read("t.json"));
  for (const nlohmann::json& event : timeline["traceEvents"]) {
    if (event["ph"] != "X") continue;
    CHECK(event["ts"].get<double>() >= busy_until[event["tid"]] - 1e-6);
    last = std::max(last, busy_until[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>());
    ++names[event["name"]];
  }
  CHECK(names["optimizer"] == 4);
  CHECK(names["alltoallv"] > 0);
  CHECK_THAT(last / 1e6, near(result["jobs"][0]["time_s"].get<double>(), 0.01));
}

}  // namespace

}  // namespace closim::tests
