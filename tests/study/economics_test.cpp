#include "sim/study/ranking.hpp"
#include "support/cli.hpp"
#include "support/goodput.hpp"

namespace closim::tests {
namespace {

const std::string priced_site = R"(
fabric: {gpus: 64, host: {base: dgx-h100, power_w: 10000}, switch: sn5600}
economics: {gpu_usd: 30000, years: 4, usd_per_kwh: 0.1, pue: 1.5}
jobs: [{training: {model: llama3-8b, tp: 2, sequence: 4096, global_batch: 128}}]
)";

TEST_CASE("the cost of a token is the cluster's whole cost over its life's tokens") {
  const nlohmann::json result = cli_json({"run", "-"}, priced_site);
  const double hours = 4 * 365 * 24;
  const double kilowatts = 8 * 10 + result["fabric"]["power_w"].get<double>() / 1000;
  const double total =
      64 * 30'000 + result["fabric"]["cost_usd"].get<double>() + kilowatts * 1.5 * hours * 0.1;
  const double tokens = 128 * 4096 * hours * 3600 / result["jobs"][0]["step_time_s"].get<double>();
  CHECK_THAT(result["economics"]["total_usd"].get<double>(), near(total));
  CHECK_THAT(result["economics"]["usd_per_million_tokens"].get<double>(), near(1e6 * total / tokens));
}

TEST_CASE("checkpoints that take a tenth of the time make a token a ninth dearer") {
  const double healthy = run(priced_site).economics.usd_per_million_tokens().value();
  const Result months =
      operate(priced_site, {"operations={failures: {host_mtbf: never, link_mtbf: never, switch_mtbf: never, "
                            "flap_mtbf: never}, spares: 0, checkpoint: {interval: 9min, stall: 1min}}"});
  CHECK_THAT(months.economics.usd_per_million_tokens().value(), near(healthy * 10 / 9, 1e-3));
}

TokenRanking ranking_of(const std::vector<Economics>& clusters) {
  std::vector<Outcome> outcomes(clusters.size());
  for (std::size_t i = 0; i < clusters.size(); ++i) outcomes[i].economics = clusters[i];
  return rank_by_token_cost(contenders_among(outcomes, &Outcome::can_run));
}

TEST_CASE("a price must move until the two costs of a token meet") {
  // The first makes 100 tokens for $100, and the second 105 for $110.
  const TokenRanking ranking = ranking_of({{1, 80, 10, 10, 100}, {1, 80, 20, 10, 105}, {1, 1, 1, 1, 0}});
  CHECK(ranking.order == std::vector<std::size_t>{0, 1});
  REQUIRE(ranking.margins.size() == 4);
  // 105 (90 + 10 x) = 100 * 110
  CHECK_THAT(ranking.margins[0].factor, near(31.0 / 21));
  // 105 (90 + 10 x) = 100 (90 + 20 x)
  CHECK_THAT(ranking.margins[1].factor, near(9.0 / 19));
  // 105 (20 + 80 x) = 100 (30 + 80 x)
  CHECK_THAT(ranking.margins[2].factor, near(2.25));
  // 105 (90 + 10 x) = 100 (100 + 10 x)
  CHECK_THAT(ranking.margins[3].factor, near(11));
}

TEST_CASE("no common price unseats a cluster that is cheaper and faster") {
  const TokenRanking ranking = ranking_of({{1, 80, 20, 10, 100}, {1, 80, 10, 10, 105}});
  REQUIRE(ranking.margins.size() == 1);
  CHECK(ranking.margins[0].price == Price::own_fabric);
}

}  // namespace
}  // namespace closim::tests
