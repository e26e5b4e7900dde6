// Nothing that a user has is lost or goes stale. The inputs are in data/faults.
#include "support/cli.hpp"
#include "support/imports.hpp"

namespace closim::tests {
namespace {

void copy_case(const std::string& name, const ScratchFolder& folder) {
  std::filesystem::copy(fault_input(name), folder.path(), std::filesystem::copy_options::recursive);
}

nlohmann::json json_in(const ScratchFolder& folder, const std::string& arguments) {
  const ProgramRun outcome = shell_in(folder, "\"$0\" " + arguments + " --json");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return nlohmann::json::parse(outcome.out);
}

TEST_CASE("no output overwrites a scenario") {
  const ScratchFolder folder;
  copy_case("html-overwrites-scenario", folder);
  const std::string before = folder.read("a.yaml");
  folder.write("notes", before);
  const std::string command = GENERATE("compare --html a.yaml b.yaml c.yaml", "run b.yaml --flows a.yaml",
                                       "run b.yaml --html notes", "export b.yaml --format slurm -o a.yaml",
                                       "design b.yaml -o a.yaml", "sweep b.yaml --seeds 2 --html a.yaml");
  CHECK_THAT(shell_in(folder, "\"$0\" " + command).err, has("would overwrite the scenario"));
  CHECK(folder.read("a.yaml") == before);
  CHECK(folder.read("notes") == before);
}

TEST_CASE("a layout search saves nothing slower than the job as written, and may replace its own file") {
  const ScratchFolder folder;
  copy_case("layout-writes-slower", folder);
  for (int time = 0; time < 2; ++time)
    json_in(folder, "layout a.yaml --free all --simulations 6 -o best.yaml");
  CHECK(json_in(folder, "run best.yaml")["jobs"][0]["time_s"] <=
        json_in(folder, "run a.yaml")["jobs"][0]["time_s"]);
}

TEST_CASE("an export removes the switches that are gone, and keeps the user's files") {
  const ScratchFolder folder;
  json_in(folder, "export tiny --set fabric.levels.0.up=4 --format frr -o out");
  folder.write("out/mine.conf", "frr defaults datacenter\n");
  REQUIRE(std::filesystem::exists(folder.path("out/spine3.conf")));
  json_in(folder, "export tiny --format frr -o out");
  CHECK(!std::filesystem::exists(folder.path("out/spine3.conf")));
  CHECK(std::filesystem::exists(folder.path("out/spine1.conf")));
  CHECK(std::filesystem::exists(folder.path("out/mine.conf")));
}

TEST_CASE("design searches a fabric that will grow, with its idle top tier") {
  const ScratchFolder folder;
  copy_case("design-growth-crash", folder);
  const std::string arguments = GENERATE("nvl72.yaml", "grow.yaml --planes 1");
  CHECK(json_in(folder, "design " + arguments)["chosen"]["tiers"] == 3);
}

TEST_CASE("too many sites are refused with the links that a border switch needs") {
  CHECK_THROWS_WITH(size(fault_input("sites-check-hangs/ib24.yaml")), has("23 cages, and 23 links down"));
  CHECK_THROWS_WITH(size(fault_input("sites-check-hangs/eth60.yaml")), has("59 cages, and 59 links down"));
}

TEST_CASE("a sweep runs a point again when a file that only it reads has changed") {
  const ScratchFolder folder;
  copy_case("sweep-resume-stale-file", folder);
  const std::string sweep = "sweep a.yaml --vary jobs.0.traffic.file=t1.csv,t2.csv -o out";
  json_in(folder, sweep);
  const std::string kept = folder.read("out/points/00000.json");
  const std::string outdated = folder.read("out/points/00001.json");
  folder.write("t2.csv", "src,dst,bytes\n0,9,1GB\n");
  json_in(folder, sweep);
  CHECK(nlohmann::json::parse(folder.read("out/points/00001.json"))["jobs"] ==
        json_in(folder, "run a.yaml --set jobs.0.traffic.file=t2.csv")["jobs"]);
  CHECK(folder.read("out/points/00000.json") == kept);
  CHECK(folder.read("out/earlier/00001-1.json") == outdated);
}

TEST_CASE("the results of two releases are never mixed in silence") {
  const ScratchFolder folder;
  copy_case("sweep-resume-mixes-releases", folder);
  const std::string sweep =
      "sweep tiny --vary fabric.levels.0.up=2,4 --vary network.routing=ecmp,spray --out ";
  CHECK_THAT(shell_in(folder, "\"$0\" " + sweep + "half-done").err,
             has("2 stored points came from another version"));
  json_in(folder, sweep + "fresh");
  CHECK(folder.read("half-done/results.csv") == folder.read("fresh/results.csv"));
  const ProgramRun compared = shell_in(folder, "\"$0\" compare old-result.json mig-tenants");
  CHECK_THAT(compared.out, has("different releases") && !has("Choose"));
  CHECK_THAT(compared.err, has("0.1.0"));
}

// A sanitizer cannot start under a limit on the address space.
#ifndef __SANITIZE_ADDRESS__
TEST_CASE("a sweep does not store a refusal for memory") {
  const ScratchFolder folder;
  folder.write("a.yaml", "fabric: {gpus: 64}");
  const ProgramRun limited = shell_in(
      folder, "ulimit -v 1200000; \"$0\" sweep a.yaml --vary fabric.gpus=64,2000000 -o out --threads 1");
  CHECK(limited.status == 1);
  CHECK_THAT(folder.read("out/results.csv"), has("the machine offers"));
  CHECK(std::filesystem::exists(folder.path("out/points/00000.json")));
  CHECK(!std::filesystem::exists(folder.path("out/points/00001.json")));
}

TEST_CASE("a packet run that will not fit is refused before it starts") {
  const ScratchFolder folder;
  copy_case("packet-memory-not-refused", folder);
  const ProgramRun limited = shell_in(folder, "ulimit -v 2000000; \"$0\" run a.yaml --threads 1");
  CHECK(limited.status == 2);
  CHECK_THAT(limited.err, has("the machine offers"));
}
#endif

TEST_CASE("two large sites are sprayed around faults in pools, and the result says so") {
  const std::string yaml =
      "fabric: {gpus: 16384, sites: {count: 2}}\nnetwork: {routing: spray, transport: ideal}\nfaults: "
      "[{random_links: 0.2%}]\n"
      "jobs: [{traffic: {pattern: shift, distance: 8192, size: 1GB}}]";
  CHECK(run(yaml).warnings.has("coarse-spraying"));
  CHECK(!run(yaml, {"fabric.gpus=512", "jobs.0.traffic={pattern: shift, size: 1MB}"})
             .warnings.has("coarse-spraying"));
}

TEST_CASE("a fault can name one of several parallel cables, or a GPU's NVLink") {
  const std::string yaml = simple("hosts: 4, levels: [{down: 2, up: 2}, {down: 4}]");
  CHECK(size(yaml, {"faults=[{link: {from: leaf0, to: spine0, cable: 1}}]"}).faults->cables_down == 1);
  CHECK_THROWS_WITH(size(yaml, {"faults=[{link: {from: leaf0, to: spine0, cable: 2}}]"}),
                    has("joined by 2 cables"));
  CHECK(size("fabric: {gpus: 8}\nfaults: [{link: {from: host0/gpu1, to: host0/nvlink}, speed: 25%}]")
            .faults->cables_slowed == 1);
}

}  // namespace
}  // namespace closim::tests
