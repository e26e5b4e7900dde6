#include <fmt/core.h>

#include "base/catalog.hpp"
#include "support/cli.hpp"
#include "support/imports.hpp"
#include "support/scenarios.hpp"
#include "workloads/mig/mig_parted.hpp"

namespace closim::tests {
namespace {

using SliceCounts = std::map<std::string, std::uint32_t>;

MigPlan on_one_gpu(const std::string& entry, const std::string& gpu = "h100") {
  return read("fabric: {hosts: 1, host: {gpus: 1, nics: 1, nic_speed: 400G, gpu: " + gpu + "}}\nmig: [{" +
              entry + "}]")
      .mig;
}

SliceCounts from_parted(const std::string& text, const std::string& more = "",
                        const std::string& gpu = "h100") {
  const ScratchFolder folder;
  return on_one_gpu("file: " + folder.write("map.yaml", text) + ", " + more, gpu).totals();
}

std::string parted_entry(const std::string& slices, const std::string& filter = "") {
  return fmt::format("{{device-filter: [{}], devices: all, mig-enabled: true, mig-devices: {{{}}}}}", filter,
                     slices);
}

// The configs start on its line 8.
std::string config_map(const std::string& configs) {
  return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: mig}\ndata:\n  config.yaml: |\n    version: v1\n "
         "   mig-configs:\n      " +
         configs + '\n';
}

const std::string two_halves = "halves: [" + parted_entry("3g.40gb: 2") + "]";

TEST_CASE("a mig-parted file is found in a ConfigMap, however Kubernetes writes it") {
  const auto slices = [](const std::string& name) {
    return cli_json({"mig", fault_input("mig-real-files/" + name)})["mig"]["slices"];
  };
  CHECK(slices("s.yaml") == nlohmann::json{{"1g.10gb", 56}});
  CHECK(slices("s-gb200.yaml") == nlohmann::json{{"1g.23gb", 28}});

  const std::string quoted = nlohmann::json("version: v1\nmig-configs:\n  " + two_halves + " \n").dump();
  const std::vector<std::string> files = {
      "---\nkind: Namespace\n---\n" + config_map(two_halves) +
          "---\nkind: ConfigMap\ndata: {run.sh: grep mig-configs}\n",
      "kind: List\nitems:\n- data: {clients.yaml: 'version: v1'}\n- data:\n    config.yaml: " + quoted +
          "\n  metadata: {annotations: {last-applied-configuration: '{\"mig-configs\": 1}'}}\n",
      R"({"kind": "ConfigMap", "data": {"custom.yaml": )" + quoted + "}}",
      "migManager: {config: {create: true, data: {config.yaml: " + quoted + "}}}"};
  for (const std::string& file : files) CHECK(from_parted(file) == SliceCounts{{"3g.40gb", 2}});
  CHECK(from_parted(config_map(two_halves) + "---\n" + config_map(two_halves), "config: halves").size() == 1);
}

TEST_CASE("an error inside a ConfigMap has its line and column in the outer file") {
  const std::string before = "kind: Namespace\n---\n";
  CHECK_THROWS_WITH(from_parted(before + config_map("a: [{devices: all, mig-enabled: maybe}]")),
                    has("map.yaml:10:39:"));
  CHECK_THROWS_WITH(from_parted(before + config_map("a: []\n      a: []")), has("map.yaml:11:7:"));
  CHECK_THROWS_WITH(from_parted(R"(data: {config.yaml: "version: v2\nmig-configs: {}"})"),
                    has("map.yaml:1:21:"));
}

// The profiles and filters are those of `all-balanced` in NVIDIA/gpu-operator@db0bb63.
TEST_CASE("each NVIDIA GPU of the catalog takes the profiles of its own device filter") {
  const auto [gpu, filter, small, medium, large] = GENERATE(
      table<std::string, std::string, int, int, int>({{"a100-40gb", "0x20B010DE", 5, 10, 20},
                                                      {"a100", "0x20B210DE", 10, 20, 40},
                                                      {"h100", "0x233010de", 10, 20, 40},
                                                      {"h100", "0x233110DE", 10, 20, 40},
                                                      {"h800", "0x232410DE", 10, 20, 40},
                                                      {"h100-hbm2e", "0x233D10DE", 12, 24, 48},
                                                      {"h200", "0x233510DE", 18, 35, 71},
                                                      {"b200", "0x290110DE", 23, 45, 90},
                                                      {"b300", "0x318210DE", 34, 67, 135},
                                                      {"gb200", "0x294110DE", 23, 47, 93},
                                                      {"gb300", "'0x31C210DE:0x000010DE'", 35, 70, 139}}));
  const std::string balanced = fmt::format("1g.{}gb: 2, 2g.{}gb: 1, 3g.{}gb: 1", small, medium, large);
  const SliceCounts counts = from_parted(config_map("a: [" + parted_entry(balanced, filter) + ", " +
                                                    parted_entry("1g.6gb: 4", "0x20B710DE") + "]"),
                                         "", gpu);
  CHECK((counts.size() == 3 && counts.at(fmt::format("1g.{}gb", small)) == 2));
}

TEST_CASE("only the catalog's AMD GPUs have no MIG") {
  for (const Value& gpu : catalog().find("gpus")->children)
    CHECK((gpu.find("mig")->text == "none") == gpu.key.starts_with("mi"));
  CHECK_THROWS_WITH(on_one_gpu("slices: {7g.80gb: 1}", "mi300x"),
                    has("the mi300x has no MIG; set fabric.host.gpu"));
  CHECK_THAT(cli({"mig", "-", "--layouts"}, "fabric: {hosts: 1, host: mi300x-8}").err, has("has no MIG"));
  for (const char* const gpu : {"h100", "{base: mi300x, mig: h100-80gb}"})
    CHECK(on_one_gpu("slices: {7g.80gb: 1}", gpu).totals().size() == 1);
}

TEST_CASE("compute instances fill the fewest GPU instances, and survive a mig-parted file") {
  const MigPlan plan = on_one_gpu("slices: {1c.3g.20gb: 4, 2c.3g.20gb: 1}", "a100-40gb");
  const SliceCounts counts{{"1c.3g.20gb", 4}, {"2c.3g.20gb", 1}};
  CHECK(plan.totals() == counts);
  CHECK(std::ranges::count(plan.layout(GpuId{0}), 0U, &MigInstance::start) == 2);
  CHECK(from_parted(write_mig_parted(plan), "", "a100-40gb") == counts);
  CHECK(on_one_gpu("slices: {3c.3g.40gb: 1, 1c.1g.10gb+me: 1}").totals() ==
        SliceCounts{{"1g.10gb+me", 1}, {"3g.40gb", 1}});
  CHECK(on_one_gpu("slices: {1c.7g.80gb: 7}").totals() == SliceCounts{{"1c.7g.80gb", 7}});
  CHECK_THROWS_WITH(on_one_gpu("slices: {1c.3g.40gb: 7}"), has("count of 1c.3g.40gb (7, and a GPU holds 6)"));
  CHECK_THROWS_WITH(on_one_gpu("slices: {1c.3g.40gb: 4, 1g.10gb: 1}"),
                    has("memory (9 slices of 8)") && has("take fewer"));
  CHECK(on_one_gpu("slices: {1c.3g.40gb: 3, 1g.10gb: 1}").totals().size() == 2);
  CHECK_THAT(cli({"mig", "-"}, "{fabric: {hosts: 1}, mig: [{slices: {1c.4g.40gb: 2, 2c.4g.40gb: 1}}]}").out,
             has(" 4g.40gb 1c+1c+2c "));
}

TEST_CASE("a compute instance has its share of its GPU instance") {
  const Scenario scenario = read(
      "{fabric: {hosts: 1}, mig: [{slices: {1c.3g.40gb: 6}}], jobs: [{traffic: {pattern: shift, size: 1MB}, "
      "placement: {slice: 1c.3g.40gb}}]}");
  const GpuSpec gpu = scenario.jobs[0].host_as_seen(scenario.fabric.host).gpu;
  CHECK(scenario.jobs[0].ranks() == 48);
  CHECK_THAT(gpu.bf16_flops, near(989e12 * 60 / 132 / 3));
  CHECK_THAT(gpu.memory.real(), near(40 * gibibyte / 3));
}

TEST_CASE("profiles may have each suffix that mig-parted knows") {
  const std::string gpu = "{mig: rtx-pro-6000}";
  CHECK(on_one_gpu("slices: {1g.24gb+gfx: 1, 1g.24gb-me: 1, 2g.48gb+me.all: 1}", gpu).totals().size() == 3);
  CHECK_THROWS_WITH(on_one_gpu("slices: {1g.24gb+me: 1, 2g.48gb+me.all: 1}", gpu), has("media engines"));
  CHECK_THROWS_WITH(on_one_gpu("slices: {1g.24gb+gfx: 1}"), has("If your GPU is the rtx-pro-6000"));
}

TEST_CASE("the advice of each mig-parted error leads to the right slices") {
  const std::string good = config_map(two_halves);
  const auto [right, wrong, advice] = GENERATE(table<std::string, std::string, std::string>(
      {{"mig-configs", "configs", "give a mig-parted file, or the ConfigMap"},
       {"version: v1\n    mig", "mig", "needs 'version: v1'"},
       {"version: v1\n    mig", "version: v1\n    kind: x\n    mig", "unknown key 'kind'; remove it"},
       {two_halves, "", "add one, such as"},
       {two_halves, "halves: {devices: all}", "start each with '- devices:'"},
       {"filter: []", "filter: [H100]", "as in 0x233010DE"},
       {"filter: []", "filter: [0x20B010DE]", "(0x233010DE); add that to a filter"},
       {"[{device-filter: []",
        "[" + parted_entry("", "'0x233010DE:0x1'") + ", {device-filter: '0x233010DE:0x2'",
        "keep only the entries of your board"},
       {"enabled: true", "enabled: false", "or set mig-enabled"},
       {"3g.40gb: 2", "3g.20gb: 2", "2g.20gb, 3g.40gb"},
       {"3g.40gb: 2", "3g.40gb: 3", "take fewer or smaller ones"}}));
  CHECK_THROWS_WITH(from_parted(std::string(good).replace(good.find(right), right.size(), wrong)),
                    has(advice));
  CHECK(from_parted(good) == SliceCounts{{"3g.40gb", 2}});
}

TEST_CASE("the configs that an error offers are those that the GPU can take") {
  const std::string file = config_map("a30: [" + parted_entry("1g.6gb: 4") + "]\n      " + two_halves);
  CHECK_THROWS_WITH(from_parted(file), has("add 'config' with halves") && !has("a30"));
  CHECK_THROWS_WITH(from_parted(file, "config: a31"), has("use halves"));
  CHECK(from_parted(file, "config: halves") == SliceCounts{{"3g.40gb", 2}});
  const std::string other = "---\n" + config_map("halves: [" + parted_entry("4g.40gb: 1") + "]");
  CHECK_THROWS_WITH(from_parted(file + other, "config: halves"),
                    has("also on line 9") && has("remove or rename one"));
  CHECK_THROWS_WITH(from_parted(file, "config: halves, gpus: 0"), has("remove 'gpus'"));
  CHECK_THROWS_WITH(on_one_gpu("config: halves"), has("add 'file'"));
  CHECK(from_parted(config_map("off: [{devices: all, mig-enabled: false}]")).empty());
}

TEST_CASE("closim mig shows what fits although the scenario's own slices do not, and compares like hosts") {
  const std::string crowded = "{fabric: {hosts: 1}, mig: [{slices: {3g.40gb: 3}}]}";
  CHECK(cli_json({"mig", "-", "--layouts"}, crowded)["layouts"].size() == 19);
  const ScratchFolder folder;
  const std::string old = folder.write("old.yaml", "fabric: {hosts: 1, host: dgx-a100}");
  CHECK_THAT(cli({"mig", "-", "--against", old}, "fabric: {hosts: 1}").err,
             has("compare layouts of the same hosts"));
  CHECK(cli_json({"mig", old, "--against", old})["mig"]["added"].empty());
}

}  // namespace
}  // namespace closim::tests
