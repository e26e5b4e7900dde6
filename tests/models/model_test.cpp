#include <fmt/core.h>

#include "models/models.hpp"
#include "support/cli.hpp"

namespace closim::tests {
namespace {

TEST_CASE("the catalog's expert models have the sizes that their publishers give") {
  const auto [name, all, active] =
      GENERATE(table<std::string, double, double>({{"kimi-k2", 1030e9, 32e9},
                                                   {"qwen3-235b", 235e9, 22e9},
                                                   {"qwen3-30b", 30.5e9, 3.3e9},
                                                   {"llama4-maverick", 400e9, 17e9}}));
  CAPTURE(name);
  CHECK_THAT(model_of(name).parameters(), near(all, 0.01));
  CHECK_THAT(model_of(name).active_parameters(), near(active, 0.03));
}

TEST_CASE("a tied table is counted once") {
  const std::string shape = "{layers: 1, hidden: 8, heads: 1, vocab: 100, tied: ";
  CHECK(model_of(shape + "true}").parameters() == 12 * 8 * 8 + 800);
  CHECK(model_of(shape + "false}").active_parameters() == 12 * 8 * 8 + 1600);
}

TEST_CASE("attention costs what a count of each token's keys gives") {
  constexpr int sequence = 10'000;
  const auto check = [](const std::string& keys, const std::function<int(int)>& keys_read) {
    double sum = 0;
    for (int token = 0; token < sequence; ++token) sum += keys_read(token);
    CAPTURE(keys);
    CHECK_THAT(
        model_of("{layers: 1, hidden: 64, heads: 2, vocab: 1, " + keys + "}").attention_flops(0, 1, sequence),
        near(4 * 64 * sum / sequence, 1e-3));
  };
  check("", [](int token) { return token; });
  check("window: 3000", [](int token) { return std::min(token, 3000); });
  check("window: 20000", [](int token) { return token; });
  check("chunk: 4096", [](int token) { return token % 4096; });
  check("sparse_keys: 2048", [](int token) { return std::min(token, 2048); });
  check("window: 128, compression: 4, sparse_keys: 512",
        [](int token) { return std::min(token, 128) + std::min(token / 4, 512); });
  // An indexer of 4 x 32 scores a key for as much as the two heads take to read it.
  check("sparse_keys: 2048, index_heads: 4, index_width: 32",
        [](int token) { return std::min(token, 2048) + token; });
  // A state of 32 x 32 costs as much as 32 keys.
  check("attention: linear", [](int) { return 32; });
  check("attention: none", [](int) { return 0; });
}

TEST_CASE("layer groups change the layers that they name, and a later one wins") {
  const Model model = model_of(
      "{layers: 6, hidden: 8, heads: 1, vocab: 1, experts: 4, ffn: 10, shared_ffn: 3, layer_groups: "
      "[{every: 2, routed: false}, {at: [2, 50], ffn: 100}, {at: 4, routed: true}]}");
  const std::vector<double> widths = {10, 3, 100, 3, 3, 3};
  for (std::uint32_t layer = 0; layer < 6; ++layer) CHECK(model.shared_width(layer, 1) == widths[layer]);
  CHECK(model.expert_layers(0, 3) == 1);
  CHECK(model.expert_layers(3, 3) == 3);
  CHECK(model_of("{base: llama4-maverick, layers: 5}").expert_layers(0, 5) == 2);
  CHECK_THROWS_WITH(model_of("{base: llama3-8b, layer_groups: [{window: 8}]}"), has("at or every"));
  CHECK_THROWS_WITH(model_of("{base: llama3-8b, layer_groups: [{at: 0, routed: true}]}"), has("no experts"));
  CHECK_THROWS_WITH(model_of("{base: llama3-8b, layer_groups: [{at: 0, kv_heads: 5}]}"), has("divisor"));
}

TEST_CASE("every report gives a model's total and active parameters") {
  const ScratchFolder folder;
  const std::string path = folder.write(
      "s.yaml",
      training_of("{layers: 1, hidden: 1000, heads: 1, vocab: 500, ffn: 500, experts: 1000, top_k: 2}"));
  // 4 million of attention, 1 of tables, 1 of router, and 1 in each expert.
  const nlohmann::json job = cli_json({"run", path})["jobs"][0];
  CHECK(job["parameters"] == 1006e6);
  CHECK(job["active_parameters"] == 8e6);
  const std::string sentence = "1.01 billion parameters, 8 million of them active";
  CHECK_THAT(cli({"run", path, "--html", folder.path("s.html")}).out, has(sentence));
  CHECK_THAT(folder.read("s.html"), has(sentence));
  CHECK(cli_json({"catalog", "gpt-oss-120b"})["layer_groups"][0]["every"] == 2);
}

}  // namespace

}  // namespace closim::tests
