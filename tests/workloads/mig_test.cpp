#include <fmt/core.h>

#include "support/cli.hpp"
#include "support/scenarios.hpp"
#include "workloads/mig/mig_parted.hpp"

namespace closim::tests {
namespace {

std::string sliced(const std::string& entries, const std::string& jobs = "") {
  return "fabric: {hosts: 4}\nnetwork: {transport: ideal, routing: spray}\nmig: [" + entries + "]\njobs: [" +
         jobs + "]";
}

using Totals = std::map<std::string, std::uint32_t>;

TEST_CASE("MIG slices that do not fit name each limit that they exceed") {
  const auto place = [](const std::string& slices) {
    return read(sliced("{slices: {" + slices + "}}")).mig.totals();
  };
  CHECK_THROWS_WITH(place("1g.10gb: 5, 3g.40gb: 1"),
                    has("compute (8 slices of 7)") && has("memory (9 slices of 8)"));
  CHECK_THROWS_WITH(place("1g.10gb: 1, 3g.40gb: 2"), has("memory") && !has("compute"));
  CHECK_THROWS_WITH(place("1g.10gb+me: 2"), has("count of 1g.10gb+me") && !has("memory"));
  CHECK_THROWS_WITH(place("1g.5gb: 1"), has("use 1g.10gb"));
  CHECK(place("1g.10gb: 4, 3g.40gb: 1") == Totals{{"1g.10gb", 128}, {"3g.40gb", 32}});
  CHECK(place("").empty());
}

TEST_CASE("each seven-slice GPU has 19 full layouts, and the search places every one") {
  const std::string gpu = GENERATE("a100-40gb", "a100", "h100", "h200", "b200", "a30");
  const MigFamily& family = *read("fabric: {gpus: 8, host: {base: dgx-h100, gpu: " + gpu + "}}").mig.family;
  // Each half of an A30 holds one 2g or two 1g, or the whole is a 4g.
  CHECK(full_layouts(family).size() == (gpu == "a30" ? 2 * 2 + 1 : 19));
  for (const MigLayout& layout : full_layouts(family)) {
    std::vector<std::uint32_t> counts(family.profiles.size());
    for (const MigInstance& instance : layout) ++counts[instance.profile];
    std::uint32_t free_from = 0;
    for (const MigInstance& instance : place_slices(family, counts, {})) {
      const MigProfile& profile = family.profiles[instance.profile];
      CHECK((instance.start >= free_from && std::ranges::count(profile.starts, instance.start) == 1));
      free_from = instance.start + profile.memory;
    }
  }
}

TEST_CASE("mig-parted files are read by device filter, and read back as they were written") {
  const ScratchFolder folder;
  const std::string parted = folder.write("parted.yaml", R"(version: v1
mig-configs:
  off: [{devices: all, mig-enabled: false}]
  balanced:
    - {device-filter: "0x20B010DE", devices: all, mig-enabled: true, mig-devices: {1g.5gb: 7}}
    - {device-filter: ["0x20B210DE", "0x233010DE"], devices: [0, 2], mig-enabled: true, mig-devices: {"1g.10gb": 2, "2g.20gb": 1, "3g.40gb": 1}}
)");
  const MigPlan plan = read(sliced("{file: " + parted + ", config: balanced}")).mig;
  CHECK(plan.totals() == Totals{{"1g.10gb", 16}, {"2g.20gb", 8}, {"3g.40gb", 8}});
  const MigPlan again =
      read(sliced("{file: " + folder.write("again.yaml", write_mig_parted(plan)) + "}")).mig;
  for (const GpuId gpu : plan.layout_of.ids()) CHECK(again.layout(gpu) == plan.layout(gpu));
  CHECK_THROWS_WITH(read(sliced("{file: " + parted + "}")), has("off or balanced"));
}

TEST_CASE("swapping the files of a MIG comparison reverses its changes") {
  const ScratchFolder folder;
  const std::string before =
      folder.write("before.yaml", sliced("{hosts: 0-1, gpus: [0], slices: {3g.40gb: 2}}"));
  const std::string after = folder.write(
      "after.yaml", sliced("{gpus: 0, slices: {3g.40gb: 1, 2g.20gb: 2}}, {hosts: 3, slices: {}}"));
  const nlohmann::json forward = cli_json({"mig", after, "--against", before})["mig"];
  const nlohmann::json back = cli_json({"mig", before, "--against", after})["mig"];
  CHECK(forward["added"] == nlohmann::json{{"2g.20gb", 6}, {"3g.40gb", 1}});
  CHECK(forward["removed"] == nlohmann::json{{"3g.40gb", 2}});
  CHECK((back["added"] == forward["removed"] && back["removed"] == forward["added"]));
  CHECK_THAT(cli({"mig", before}).out, has("Hosts 0-1, GPU 0") && has("3g.40gb") && has("whole GPU"));
}

TEST_CASE("slices share their GPU's NIC and have no NVLink") {
  const std::string engine = GENERATE("flow", "packet");
  // Each slice sends to the next GPU's, so seven flows share each NIC.
  const Result result =
      run(sliced("{slices: {1g.10gb: 7}}",
                 "{traffic: {pattern: shift, distance: 7, size: 5MB}, placement: {slice: 1g.10gb}}"),
          {"engine=" + engine, "network.transport=infiniband"});
  CHECK(std::tuple(result.fabric.gpus, result.jobs[0].ranks) == std::tuple(32U, 224U));
  CHECK_THAT(result.jobs[0].time.seconds(), near(7 * 5e6 / line_rate, 0.02));
  CHECK(result.congestion->nvlink.bytes == 0);
}

TEST_CASE("a slice has its share of compute, and a collective over slices is a what-if") {
  const std::string training =
      "{training: {model: {layers: 2, hidden: 4096, heads: 8, vocab: 1}, dp: 2, sequence: 1024}";
  const Result result =
      run(sliced("{hosts: 0, slices: {3g.40gb: 2}}",
                 training + "}, " + training + ", placement: {slice: 3g.40gb}}"),
          {"fabric.host={base: dgx-h100, gpu: {memory_bandwidth: 1000000G, layer_overhead_us: 0}}"});
  CHECK_THAT(result.jobs[1].training->compute_s / result.jobs[0].training->compute_s, near(132.0 / 60, 0.01));
  CHECK_THAT(result.warnings.at(0).text, has("NCCL does not support MIG") && has("job1"));
  CHECK_THROWS_WITH(
      read(sliced("{hosts: 0, slices: {7g.80gb: 1}}", collective("allreduce", "1MB", "ranks: 32"))),
      has("32 GPUs") && has("has 24"));
}

TEST_CASE("every MIG family that a scenario may name has profiles") {
  const Schema& gpu = *std::ranges::find(host_schema().keys, "gpu", &Key::name)->schema;
  for (const std::string_view name : std::ranges::find(gpu.keys, "mig", &Key::name)->choices) {
    GpuSpec spec;
    spec.mig = name;
    CHECK((mig_family(spec) == nullptr) == (name == "none"));
  }
}

}  // namespace

}  // namespace closim::tests
