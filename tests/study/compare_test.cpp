#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "support/browser.hpp"
#include "support/cli.hpp"
#include "support/scenarios.hpp"

namespace closim::tests {
namespace {

// One NIC in each host, and switches of 8 ports.
std::string small_switches(const std::string& size) {
  return fmt::format(
      "fabric: {{{}, host: {{gpus: 1, nics: 1, nic_speed: 400G}}, switch: {{ports: 8, port_speed: 400G}}}}",
      size);
}

nlohmann::json compare_texts(const std::vector<std::string>& scenarios) {
  const ScratchFolder folder;
  std::vector<std::string> command = {"compare"};
  for (const std::string& yaml : scenarios)
    command.push_back(folder.write(fmt::format("s{}.yaml", command.size()), yaml));
  return cli_json(command);
}

TEST_CASE("the cables kept and moved add up to each fabric's, with those removed or added") {
  const std::vector<std::string> fabrics = {small_switches("gpus: 16"),
                                            small_switches("gpus: 32"),
                                            small_switches("gpus: 50, oversubscription: 3"),
                                            small_switches("gpus: 128"),
                                            "fabric: {gpus: 256, host: dgx-h100, planes: 4, switch: qm9700}",
                                            "fabric: {topology: superpod, units: 2}"};
  for (const std::string& last : fabrics) {
    std::vector<std::string> all = fabrics;
    all.push_back(last);
    const nlohmann::json comparison = compare_texts(all);
    const nlohmann::json& results = comparison["results"];
    CHECK(comparison["cables"] == results[0]["cables"]);
    for (std::size_t index = 0; index < fabrics.size(); ++index) {
      const auto cables = results[index]["cables"].get<std::map<std::string, int>>();
      CHECK(cables.at("kept") + cables.at("moved") + cables.at("removed") ==
            results[index]["fabric"]["cables"]);
      CHECK(cables.at("kept") + cables.at("moved") + cables.at("added") ==
            results.back()["fabric"]["cables"]);
      if (fabrics[index] == last) CHECK(cables.at("kept") == results.back()["fabric"]["cables"]);
    }
  }
}

TEST_CASE("doubling the spines moves uplinks, unless they were bought early") {
  const nlohmann::json results =
      compare_texts({small_switches("gpus: 16"), small_switches("gpus: 16, final_gpus: 32"),
                     small_switches("gpus: 32")})["results"];
  // Each of 4 leaves has 2 cables to each of 2 spines, and later one to each of 4. Only the first leaf's
  // first stays.
  CHECK(results[0]["fabric"]["switches_per_tier"] == nlohmann::json{4, 2});
  CHECK(results[0]["cables"] ==
        nlohmann::json{{"kept", 16 + 1}, {"moved", 15}, {"added", 32}, {"removed", 0}});
  CHECK(results[1]["fabric"]["switches_per_tier"] == nlohmann::json{4, 4});
  CHECK(results[1]["cables"] == nlohmann::json{{"kept", 32}, {"moved", 0}, {"added", 32}, {"removed", 0}});
  CHECK(results[1]["jobs"].empty());
}

TEST_CASE("a fabric that is filled in part grows without moving a cable, and is not oversubscribed") {
  const auto [now, final] = GENERATE(std::pair(4, 32), std::pair(20, 128), std::pair(48, 100),
                                     std::pair(70, 512), std::pair(32, 32));
  const nlohmann::json comparison =
      compare_texts({small_switches(fmt::format("gpus: {}, final_gpus: {}", now, final)),
                     small_switches(fmt::format("gpus: {}", final))});
  CHECK(comparison["cables"]["kept"] == comparison["results"][0]["fabric"]["cables"]);
  const std::string shift =
      fmt::format("hosts: {}, final_gpus: {}, switch: {{ports: 8, port_speed: 400G}}", now, final);
  CHECK_THAT(seconds(simple(shift, "{traffic: {pattern: permutation, size: 1GB}}")),
             near(1e9 / line_rate, 1e-6));
}

TEST_CASE("a final size under today's is refused") {
  CHECK_THROWS_WITH(read(small_switches("gpus: 16, final_gpus: 8")), has("already has 16 GPUs"));
}

std::string trained_on(const std::string& fabric) {
  return fmt::format(
      "fabric: {{gpus: 256, host: dgx-h100, {}}}\noperations: {{duration: 30d, failures: {{host_mtbf: "
      "30d}}}}\n"
      "jobs: [{{placement: random, training: {{model: llama3-8b, tp: 2, pp: 2, global_batch: 128}}}}]",
      fabric);
}

TEST_CASE("the causes of each gap add up to the difference of the results") {
  const nlohmann::json comparison = compare_texts({trained_on("switch: qm9700, oversubscription: 7"),
                                                   trained_on("switch: sn5600") + "\neconomics: {years: 4}"});
  const nlohmann::json& results = comparison["results"];
  for (const auto& [measure, field] :
       std::map<std::string, std::string>{{"network_cost_usd", "/fabric/cost_usd"},
                                          {"total_usd", "/economics/total_usd"},
                                          {"power_w", "/fabric/power_w"},
                                          {"time_s", "/jobs/0/step_time_s"},
                                          {"goodput", "/goodput/ratio"},
                                          {"usd_per_million_tokens", "/goodput/usd_per_million_tokens"}}) {
    INFO(measure);
    const nlohmann::json::json_pointer at(field);
    double sum = 0;
    for (const nlohmann::json& amount : results[1]["gaps"][measure]["causes"]) sum += amount.get<double>();
    CHECK_THAT(sum, near(results[1][at].get<double>() - results[0][at].get<double>(), 1e-5));
  }
}

TEST_CASE("a stored result is compared as it is, at new prices too") {
  const ScratchFolder folder;
  nlohmann::json stored = cli_json({"goodput", "-"}, trained_on("switch: sn5600"));
  const std::string first = folder.write("a.json", stored.dump());
  stored["scenario"]["name"] = "<b>twice";
  stored["goodput"]["tokens"] = 2 * stored["goodput"]["tokens"].get<double>();
  // Longer than a scenario may be.
  stored["padding"] = fmt::format("{:9000000}", "");
  const std::string second = folder.write("b.json", stored.dump());
  const nlohmann::json comparison = cli_json(
      {"compare", first, second, "--set", "economics.gpu_usd=1000", "--html", folder.path("page.html")});
  CHECK(comparison["chosen"] == 1);
  CHECK_THAT(comparison["margin"].get<double>(), near(0.5));
  CHECK(comparison["results"][0]["economics"]["gpus_usd"] == 256'000);
  CHECK_THAT(open_page(folder.path("page.html")),
             has("Choose &lt;b&gt;twice.") && has("The bill of") && !has("<b>twice"));
  CHECK(cli_json({"compare", first, second, "--set", "seed=2"})["margin"] == 0);

  stored["fabric"].erase("gpus");
  const ProgramRun broken = cli({"compare", first, folder.write("c.json", stored.dump())});
  CHECK(broken.status == 2);
  CHECK_THAT(broken.err, has("c.json") && has("fabric.gpus"));
  CHECK(cli({"compare", first}).status == 2);
  CHECK(cli({"compare", first, second, "--html", first}).status == 2);
}

TEST_CASE("compare never chooses what cannot run, and counts failures in all or in none") {
  const std::string site =
      "fabric: {gpus: 64, host: dgx-h100}\njobs: [{training: {model: llama3-70b, global_batch: 64, ";
  const nlohmann::json comparison =
      compare_texts({site + "tp: 2}}]", site + "tp: 8, pp: 4}}]\noperations: {}",
                     site + "tp: 8, pp: 8, recompute: full}}]"});
  CHECK(comparison["chosen"] == 1);
  CHECK(comparison["results"][1]["economics"]["tokens_per_s"] ==
        comparison["results"][1]["jobs"][0]["tokens_per_s"]);
  CHECK_THAT(comparison["warnings"].dump(), has("Only some of these count failures"));
}

}  // namespace
}  // namespace closim::tests
