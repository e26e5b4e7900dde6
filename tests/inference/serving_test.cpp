// Inference jobs, against formulas and published figures.
#include "tools/validate/serving.hpp"
#include "base/parallel.hpp"
#include "sim/analysis/result_json.hpp"
#include "support/inference.hpp"
#include "support/property.hpp"
#include "support/reference.hpp"

namespace closim::tests {
namespace {

const std::string one_long_prompt =
    "model: llama3-70b, prefill: {gpus: 8}, decode: {gpus: 8}, requests: {input: 8192, output: 2, "
    "concurrency: 1, count: 1}";

TEST_CASE("case 50: a prompt's KV cache has its bytes, and each GPU sends its part on its own rail") {
  // 80 layers x 2 x 8 heads x 128 x 2 bytes.
  constexpr double bytes = 327'680.0 * 8192;
  const std::string yaml = serving(one_long_prompt, "hosts: 64, switch: sn5600, rails: 8");
  const Result ideal = run(yaml, {"network.transport=ideal"});
  const Service& service = ideal.jobs[0].service.value();
  CHECK(service.kv_bytes == bytes);
  CHECK_THAT(service.kv_transfer.mean_s, near(bytes / (8 * line_rate), 1e-3));
  CHECK(ideal.congestion->nvlink.bytes == 0);
  CHECK(ideal.congestion->tiers.at(1).bytes == 0);
  const double flows_s = service_of(yaml).kv_transfer.mean_s;
  CHECK(flows_s > 6.71e-3);
  CHECK_THAT(service_of(yaml, {"engine=packet"}).kv_transfer.mean_s, near(flows_s, 0.03));
}

TEST_CASE("the KV cache of a token follows the model's shape, and the receiver's split") {
  const auto [keys, bytes] = GENERATE(table<std::string, double>({
      // One latent vector of 576 in each of 61 layers, which every GPU of a replica holds.
      {"model: deepseek-v3, precision: fp8, prefill: {gpus: 8}, decode: {gpus: 16, tp: 1}",
       61 * 576 * 1000.0},
      {"model: deepseek-v3, precision: fp8, prefill: {gpus: 16, tp: 1}, decode: {gpus: 8}",
       8 * 61 * 576 * 1000.0},
      // Eight GPUs hold four heads.
      {"model: qwen3-235b, prefill: {gpus: 8}, decode: {gpus: 8}", 94 * 2 * 8 * 128 * 2 * 1000.0},
      {"model: llama3-70b, kv_precision: fp8, prefill: {gpus: 8}, decode: {gpus: 2}", 163'840 * 1000.0},
      {"model: llama3-70b, kv_precision: fp8, prefill: {gpus: 2}, decode: {gpus: 8}", 163'840 * 1000.0},
      // Half of its 36 layers keep only 128 tokens.
      {"model: gpt-oss-120b, precision: fp4, prefill: {gpus: 1}, decode: {gpus: 1}",
       18 * 2 * 8 * 64 * (1000.0 + 128)},
  }));
  CAPTURE(keys);
  CHECK(service_of(serving(keys + ", requests: {input: 1000, output: 3, concurrency: 1, count: 1}",
                           "gpus: 32, host: dgx-h200"))
            .kv_bytes == bytes);
}

TEST_CASE("sent layer by layer, the KV cache leaves only its last layer's time after the prompt") {
  const std::string yaml = serving(one_long_prompt) + "network: {transport: ideal}";
  const Service late = service_of(yaml, {"jobs.0.inference.layerwise=false"});
  CHECK_THAT(late.level.ttft.mean_s - service_of(yaml).level.ttft.mean_s,
             near(late.kv_transfer.mean_s * 79 / 80, 1e-3));
}

TEST_CASE("Mooncake's sweeps of KV transfers are within 15% from 2,048 tokens up") {
  const std::vector<validate::PublishedFigure> figures = validate::kv_transfer_figures();
  REQUIRE(figures.size() == 14);
  for (const validate::PublishedFigure& figure : figures) {
    CAPTURE(figure.source, figure.name);
    if (std::stoi(figure.name) >= 2048) CHECK(std::abs(figure.error()) < 0.15);
  }
}

TEST_CASE("case 51: one unlimited cache hits the tokens that Mooncake's trace repeats") {
  require_reference("serving");
  const std::string yaml = serving(fmt::format("model: llama3-8b, framework: {}, requests: {{file: {}}}",
                                               GENERATE("vllm", "sglang", "trtllm"),
                                               reference("serving/mooncake-conversation-7min.jsonl")));
  const Service unlimited = service_of(yaml, {"fabric.host.gpu.memory=100TB"});
  CHECK(unlimited.cached_tokens == 4'054'275);
  CHECK(unlimited.input_tokens == 17'213'617);
  CHECK(unlimited.output_tokens == 422'762);
  CHECK(service_of(yaml).cached_tokens < unlimited.cached_tokens);
}

TEST_CASE("case 52: the tokens of Azure's trace all go in and come out") {
  require_reference("serving");
  const Result result =
      run(serving("model: llama3-70b, prefill: {workers: 3}, decode: {gpus: 4}, requests: {file: " +
                  reference("serving/azure-code-2023.csv") + '}'));
  const Service& service = result.jobs[0].service.value();
  CHECK(service.requests == 8819);
  CHECK(service.input_tokens == 18'059'974);
  CHECK(service.output_tokens == 245'896);
  CHECK(service.kv_bytes == 18'059'974.0 * 327'680);
  CHECK_THAT(result.jobs[0].time.seconds(), near(57.3 * 60, 0.01));
}

// The memories are small, so that requests wait and are preempted.
TEST_CASE("case 52: a closed loop keeps Little's law, and no worker outgrows its memory") {
  std::uint64_t preemptions = 0;
  check_property(60, [&] {
    const std::uint32_t clients = draw(1, 40);
    const std::uint32_t count = 100 * clients;
    const std::uint32_t output = draw(1, 300);
    const bool has_experts = draw(0, 1) == 1;
    const std::string pool =
        fmt::format("{{workers: {}, gpus: {}, tp: {}}}", draw(1, 2), 4 << draw(0, 2), 1 << draw(0, 2));
    const Service service = service_of(
        serving(fmt::format("model: {{layers: 4, hidden: 1024, heads: 8, vocab: 1000{}}}, framework: {{base: "
                            "{}, step_tokens: {}}}, {}decode: {}, "
                            "layerwise: {}, overlap: {}, requests: {{input: [1, {}], output: {}, "
                            "concurrency: {}, count: {}}}",
                            has_experts ? ", experts: 16, top_k: 2, expert_ffn: 128" : ", ffn: 2048",
                            std::array{"vllm", "sglang", "trtllm"}.at(draw(0, 2)), 16 << draw(0, 6),
                            draw(0, 1) == 1 ? "prefill: {gpus: 2}, " : "", pool, draw(0, 1) == 1,
                            draw(0, 1) == 1, draw(1, 900), output, clients, count),
                "gpus: 40, host: {base: dgx-h100, gpu: {base: h100, memory: 125MB}}"),
        {"diagnose=false", "tolerance=10%"});
    EXPECT(service.requests == count && service.output_tokens == std::uint64_t{count} * output);
    // Clients are idle only while the last requests end.
    const double in_flight = service.requests_per_s * service.latency.mean_s;
    EXPECT(in_flight <= clients * (1 + 1e-9) &&
           in_flight >= clients * (1 - service.latency.max_s * service.requests_per_s / count) - 1e-9);
    EXPECT(service.kv_memory_used <= 1 + 1e-9);
    preemptions += service.preemptions;
  });
  CHECK(preemptions > 0);
}

// With no overheads, and products that take no time.
const std::string only_reading =
    "framework: {request_us: 0, prompt_token_us: 0, arrival_steps: 0, step_us: 0, token_us: 0, layer_us: 0, "
    "quantized_layer_us: 0, eager_layer_us: 0, "
    "read_speed: 1, kv_read_speed: 1, light_speed: 10}, model: llama3-8b, decode: {gpus: 1}, ";
const std::string perfect_gpu =
    "gpus: 8, host: {base: dgx-h100, gpu: {base: h100, read_efficiency: 0.8, bf16_tflops: 1e8}}";

TEST_CASE("a decode step reads the weights once, and every request's KV cache") {
  const std::uint32_t clients = GENERATE(1U, 4U);
  const Service service = service_of(serving(
      only_reading +
          fmt::format("requests: {{input: 2000, output: 4001, concurrency: {0}, count: {0}}}", clients),
      perfect_gpu));
  // All of the 8.03 billion parameters but the embedding, and 32 x 2 x 8 x 128 values for each token.
  const double bytes = 2 * (8.03e9 - 4096.0 * 128'256) + clients * 131'072 * 4000.0;
  CHECK_THAT(service.level.tpot.mean_s, near(bytes / (0.8 * 3.35e12), 2e-3));
}

// A worker that takes one request at a time, for a fixed time, is an M/D/1 queue.
TEST_CASE("requests that arrive at random wait as Pollaczek and Khinchine say") {
  const std::string yaml =
      serving(only_reading + "requests: {input: 10, output: 20, rate: 0.01, count: 1}", perfect_gpu);
  const double alone_s = service_of(yaml).latency.mean_s;
  constexpr double load = 0.6;
  const Service queued =
      service_of(yaml, {"jobs.0.inference.framework.max_requests=1", "jobs.0.inference.requests.count=100k",
                        fmt::format("jobs.0.inference.requests.rate={}", load / alone_s)});
  CHECK_THAT(queued.latency.mean_s, near(alone_s * (1 + load / (2 * (1 - load))), 0.02));
  CHECK_FALSE(queued.most_requests_per_s);
}

TEST_CASE("a load that is too much says so, with a rate that the workers can serve") {
  const std::string pools = GENERATE("decode: {gpus: 4}", "prefill: {gpus: 4}, decode: {workers: 4}",
                                     "prefill: {workers: 6}, decode: {gpus: 2}");
  CAPTURE(pools);
  const std::string yaml = serving(
      "model: llama3-70b, precision: fp8, requests: {input: [2000, 4000], output: [100, 300], rate: 60}, " +
      pools);
  const Result result = run(yaml);
  CHECK(result.warnings.has("falls-behind"));
  const double most = result.jobs[0].service->most_requests_per_s.value();
  const auto keeps_up = [&](double rate) {
    return !service_of(yaml, {fmt::format("jobs.0.inference.requests.rate={}", rate),
                              "jobs.0.inference.requests.duration=600s"})
                .most_requests_per_s;
  };
  CHECK(keeps_up(0.85 * most));
  CHECK_FALSE(keeps_up(1.2 * most));
}

TEST_CASE("a wide expert group's all-to-alls are on the fabric, on both engines") {
  const std::string yaml = serving(
      "model: {layers: 2, hidden: 4096, heads: 8, vocab: 1000, experts: 64, top_k: 8, expert_ffn: 256}, "
      "prefill: {gpus: 1}, "
      "decode: {gpus: 16, tp: 1}, requests: {input: 1, output: 41, concurrency: 1, count: 1}",
      "gpus: 24");
  // In each of 40 steps and 2 layers, there and back, each GPU sends 4 of its token's 8 copies to the other
  // host.
  const double sent = 40 * 2 * 2 * 16 * 4 * 4096 * 2.0;
  const Result ideal = run(yaml, {"network.transport=ideal"});
  CHECK_THAT(ideal.jobs[0].traffic->sent_bytes, near(sent + ideal.jobs[0].service->kv_bytes, 1e-6));
  CHECK_THAT(service_of(yaml, {"engine=packet"}).level.tpot.mean_s,
             near(service_of(yaml).level.tpot.mean_s, 0.05));
}

TEST_CASE("a neighbor on the same links slows the KV transfers, and the report blames the fabric") {
  const std::string yaml = fmt::format(
      "engine: {}\nnetwork: {{routing: spray}}\n"
      "fabric: {{hosts: 8, host: {{base: dgx-h100, gpus: 1, nics: 1}}, switch: sn5600, levels: [{{down: 4, "
      "up: 1}}, {{down: 2}}]}}\njobs:\n"
      "- {{inference: {{model: llama3-8b, layerwise: false, prefill: {{gpus: 1}}, decode: {{gpus: 1}}, "
      "framework: {{transfer_efficiency: 1, transfer_us: 0}}, "
      "requests: {{input: 1000, output: 2, concurrency: 1, count: 1}}}}, placement: {{hosts: "
      "'host[0,4]'}}}}\n"
      "- {{traffic: {{pattern: shift, size: 10GB}}, placement: {{hosts: 'host[1,5]'}}}}",
      GENERATE("flow", "packet"));
  const Service service = service_of(yaml);
  // It has half of the one uplink.
  const double alone_s = 131'072 * 1000 / line_rate;
  CHECK_THAT(service.kv_transfer.mean_s, near(2 * alone_s, 0.1));
  CHECK_THAT(service.fabric_share()->ttft * service.level.ttft.p99_s, near(alone_s, 0.15));
}

// The all-to-alls of 40 layers run as one call on the flow engine, and each still waits in the queues.
TEST_CASE("beside an incast, every layer's all-to-all waits in the paused links, as packets do") {
  const std::string yaml =
      serving(
          "model: {layers: 40, hidden: 512, heads: 8, vocab: 100, experts: 16, top_k: 2, expert_ffn: 64}, "
          "decode: {gpus: 2, tp: 1}, requests: {input: 1, output: 3, concurrency: 1, count: 1}",
          "hosts: 8, host: {base: dgx-h100, gpus: 1, nics: 1}, switch: qm9700, levels: [{down: 4, up: 1}, "
          "{down: 2}]") +
      "  placement: {hosts: 'host[0,4]'}\n- {traffic: {pattern: incast, size: 100MB, repeat: true}}";
  const Service flows = service_of(yaml);
  const double alone_s = flows.uncontended->tpot.mean_s;
  const double waited_s = service_of(yaml, {"engine=packet"}).level.tpot.mean_s - alone_s;
  CHECK(waited_s > 0.25 * alone_s);
  CHECK_THAT(flows.level.tpot.mean_s - alone_s, near(waited_s, 0.35));
}

TEST_CASE("a fleet gives the same bits on 1 and 8 threads") {
  std::array<std::string, 2> texts;
  for (const std::uint32_t threads : {1U, 8U}) {
    with_threads(threads, [&] {
      Json json = json_of(run("serving-deepseek", {"fabric.gpus=8192", "jobs.0.placement=fragmented",
                                                   "jobs.0.inference.requests.duration=2s",
                                                   "jobs.0.inference.requests.output=20"}));
      json.erase("run");
      texts.at(threads / 8) = json.dump();
    });
  }
  CHECK(texts[0] == texts[1]);
}

TEST_CASE("plain traffic has the percentiles of its messages' times") {
  // Four messages into one port end at 4, 7, 9 and 10 ms.
  const ScratchFolder folder;
  const std::string file =
      folder.write("m.csv", "src,dst,bytes\n1,0,50MB\n2,0,100MB\n3,0,150MB\n4,0,200MB\n");
  const Percentiles times =
      run(simple("hosts: 5", "{traffic: {file: " + file + "}}")).jobs[0].message_time.value();
  CHECK_THAT(times.mean_s, near(7.5e-3));
  CHECK_THAT(times.p50_s, near(7e-3));
  CHECK_THAT(times.p99_s, near(10e-3));
}

TEST_CASE("outside the fit, the measured times for a token have the manual's median errors") {
  require_reference("serving");
  std::vector<validate::ServingRow> rows = validate::read_serving_rows(reference(""));
  std::erase_if(rows, [](const validate::ServingRow& row) { return row.fitted; });
  REQUIRE(rows.size() == 498);
  validate::predict(rows);
  const auto median_of = [&](double validate::ServingRow::Times::*time) {
    std::vector<double> errors(rows.size());
    std::ranges::transform(rows, errors.begin(),
                           [&](const validate::ServingRow& row) { return row.error(time); });
    return median_error(errors);
  };
  // The rows whose load is known are predicted more closely than the rest.
  CHECK(median_of(&validate::ServingRow::Times::tpot_s) <= 0.12);
  CHECK(median_of(&validate::ServingRow::Times::ttft_s) <= 0.40);
  std::erase_if(rows, [](const validate::ServingRow& row) { return !row.has_known_load; });
  CHECK(median_of(&validate::ServingRow::Times::tpot_s) <= 0.10);
  CHECK(median_of(&validate::ServingRow::Times::ttft_s) <= 0.25);
}

}  // namespace

}  // namespace closim::tests
