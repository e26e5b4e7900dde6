#include "workloads/models/families.hpp"

namespace closim::inline models {
namespace {

using enum FeedForward;
using Defaults = ConfigFile::Defaults;

constexpr Defaults::value_type tied = {"tie_word_embeddings", 1};
constexpr Defaults::value_type windows_off = {"use_sliding_window", 0};
constexpr Defaults::value_type window(std::uint32_t tokens) { return {"sliding_window", tokens}; }
constexpr Defaults::value_type full_every(std::uint32_t layers) { return {"sliding_window_pattern", layers}; }
constexpr Defaults::value_type shared(std::uint32_t experts) { return {"n_shared_experts", experts}; }
constexpr Defaults::value_type dense_first(std::uint32_t layers) { return {"first_k_dense_replace", layers}; }

Defaults operator+(Defaults one, Defaults other) {
  one.merge(other);
  return one;
}

Defaults experts(std::uint32_t count, std::uint32_t top_k, std::uint32_t width = 0, Defaults more = {}) {
  if (width > 0) more.emplace("moe_intermediate_size", width);
  return std::move(more) + Defaults{{"num_experts", count}, {"num_experts_per_tok", top_k}};
}

Defaults latent(std::uint32_t q_rank, std::uint32_t kv_rank, std::uint32_t key, std::uint32_t value) {
  return {{"q_lora_rank", q_rank},
          {"kv_lora_rank", kv_rank},
          {"qk_nope_head_dim", key},
          {"qk_rope_head_dim", 64},
          {"v_head_dim", value}};
}

Defaults indexer(std::uint32_t heads, std::uint32_t keys) {
  return {{"index_n_heads", heads}, {"index_head_dim", 128}, {"index_topk", keys}};
}

Defaults deepseek_v3() {
  return experts(256, 8, 2048, {shared(1), dense_first(3), {"n_group", 8}, {"topk_group", 4}}) +
         latent(1536, 512, 128, 128);
}

// The sizes are layers, hidden, heads, kv_heads, ffn, vocab and head_width.
// clang-format off
std::vector<Family> dense_families() {
  const Defaults qwen = {windows_off, window(4096), {"max_window_layers", 28}};
  return {
      {{"llama", "granite"}, gated, {32, 4096, 32, 0, 11008, 32000}},
      {{"mistral", "ministral"}, gated, {32, 4096, 32, 8, 14336, 32000}, {window(4096)}, {read_windows}},
      {{"ministral3"}, gated, {34, 4096, 32, 8, 14336, 131072, 128}, {}, {read_windows}},
      {{"qwen2"}, gated, {32, 4096, 32, 32, 22016, 151936}, qwen, {read_windows}},
      {{"qwen2_vl", "qwen2_5_vl"}, gated, {80, 8192, 64, 8, 29568, 152064},
       {windows_off, window(4096), {"max_window_layers", 80}}, {read_windows}},
      {{"qwen3", "qwen3_vl"}, gated, {32, 4096, 32, 32, 22016, 151936, 128}, qwen, {read_windows}},
      {{"gemma"}, gated, {28, 3072, 16, 16, 24576, 256000, 256}, {tied}},
      {{"gemma2"}, gated, {26, 2304, 8, 4, 9216, 256000, 256}, {tied, window(4096), full_every(2)}, {read_windows}},
      {{"gemma3"}, gated, {26, 2304, 8, 4, 9216, 262208, 256}, {tied, window(4096), full_every(6)}, {read_windows}},
      {{"phi"}, plain, {24, 2048, 32, 0, 8192, 51200}},
      {{"phi3"}, gated, {32, 3072, 32, 0, 8192, 32064}, {}, {read_windows}},
      {{"gpt2"}, plain, {12, 768, 12, 0, 0, 50257}, {tied}},
      {{"gpt_bigcode"}, plain, {12, 768, 12, 0, 0, 50257}, {tied, {"multi_query", 1}}, {read_multi_query}},
      {{"gptj"}, plain, {28, 4096, 16, 0, 0, 50400}},
      {{"gpt_neo"}, plain, {24, 2048, 16, 0, 0, 50257}, {tied, {"window_size", 256}}, {read_gpt_neo}},
      {{"gpt_neox"}, plain, {44, 6144, 64, 0, 24576, 50432}},
      {{"falcon"}, plain, {32, 4544, 71, 0, 0, 65024}, {tied, {"multi_query", 1}}, {read_multi_query}},
      {{"bloom"}, plain, {2, 64, 8, 0, 0, 250880}, {tied}},
      {{"opt"}, plain, {12, 768, 12, 0, 3072, 50272}, {tied}},
      {{"mpt"}, plain, {24, 2048, 16, 0, 0, 50368}, {tied}},
      {{"starcoder2"}, plain, {30, 3072, 24, 2, 12288, 49152}, {tied}, {read_windows}},
      {{"stablelm"}, gated, {32, 2560, 32, 32, 6912, 50304}},
      {{"olmo", "olmo2"}, gated, {32, 4096, 32, 0, 11008, 50304}},
      {{"olmo3"}, gated, {32, 4096, 32, 0, 11008, 50304}, {window(4096), full_every(4)}, {read_windows}},
      {{"cohere"}, gated, {40, 8192, 64, 0, 22528, 256000}, {tied}},
      {{"cohere2"}, gated, {40, 8192, 64, 0, 22528, 256000}, {tied, window(4096), full_every(4)}, {read_windows}},
      {{"nemotron"}, plain, {32, 6144, 48, 0, 24576, 256000}},
      // Its class comes with the model, not with transformers.
      {{"nemotron-nas"}, gated, {}, {}, {read_nemotron_nas}},
      {{"glm", "glm4"}, gated, {40, 4096, 32, 2, 13696, 151552, 128}},
      {{"ernie4_5"}, gated, {18, 1024, 16, 2, 3072, 103424, 128}, {tied}},
      {{"hunyuan_v1_dense"}, gated, {32, 4096, 32, 0, 11008, 290943}},
      {{"exaone4"}, gated, {32, 4096, 32, 32, 16384, 102400}, {window(4096), full_every(4)}, {read_windows}},
      {{"smollm3"}, gated, {36, 2048, 16, 4, 11008, 128256}, {tied, windows_off}, {read_windows}},
      {{"seed_oss"}, gated, {64, 4096, 80, 8, 27648, 155136, 128}},
      {{"apertus"}, plain, {32, 4096, 32, 0, 14336, 131072}},
      {{"arcee"}, plain, {32, 2560, 32, 0, 18432, 32000}},
  };
}

std::vector<Family> expert_families() {
  const std::vector<ReadStep> windowed = {read_experts, read_windows};
  const std::vector<ReadStep> deepseek = {read_experts, read_latent_attention};
  const std::vector<ReadStep> indexed = {read_experts, read_latent_attention, read_deepseek_indexer};
  return {
      {{"mixtral"}, gated, {32, 4096, 32, 8, 14336, 32000}, experts(8, 2), windowed},
      {{"phimoe"}, gated, {32, 4096, 32, 8, 6400, 32064}, experts(16, 2), windowed},
      {{"qwen2_moe"}, gated, {24, 2048, 16, 16, 5632, 151936},
       experts(60, 4, 1408, {{"shared_expert_intermediate_size", 5632}, window(4096), {"max_window_layers", 28}}),
       {read_experts, read_qwen2_moe_windows}},
      {{"qwen3_moe"}, gated, {24, 2048, 32, 4, 6144, 151936}, experts(128, 8, 768, {windows_off, window(4096)}), windowed},
      {{"qwen3_vl_moe"}, gated, {24, 2048, 16, 16, 5632, 151936}, experts(60, 4, 1408, {tied}), {read_experts}},
      {{"olmoe"}, gated, {16, 2048, 16, 0, 2048, 50304}, experts(64, 8), {read_experts}},
      {{"granitemoe", "granitemoeshared"}, gated, {32, 4096, 32, 0, 11008, 32000}, experts(8, 2), {read_experts}},
      {{"dbrx"}, gated, {24, 2048, 16, 1, 3584, 32000}, experts(4, 1), {read_experts}},
      {{"gpt_oss"}, gated, {36, 2880, 64, 8, 2880, 201088, 64}, experts(128, 4, 0, {window(128), full_every(2)}), {read_experts, read_gpt_oss}},
      {{"llama4"}, gated, {48, 5120, 40, 8, 8192, 202048, 128},
       experts(16, 1, 0, {shared(1), {"intermediate_size_mlp", 16384}, {"attention_chunk_size", 8192},
                          {"no_rope_layer_interval", 4}}), {read_experts, read_llama4}},
      {{"gemma4"}, gated, {30, 2304, 8, 4, 9216, 262144, 256},
       {tied, window(512), full_every(6), {"global_head_dim", 512}, {"hidden_size_per_layer_input", 256}}, {read_gemma4}},
      {{"deepseek_v2"}, gated, {32, 4096, 32, 0, 11008, 102400},
       Defaults{{"num_experts", 64}, {"moe_intermediate_size", 1407}, shared(2)} + latent(1536, 512, 128, 128), deepseek},
      {{"deepseek_v3", "kimi_k2"}, gated, {61, 7168, 128, 0, 18432, 129280}, deepseek_v3(), deepseek},
      {{"deepseek_v32"}, gated, {61, 7168, 128, 0, 18432, 129280}, deepseek_v3() + indexer(64, 2048), indexed},
      {{"deepseek_v4"}, gated, {43, 4096, 64, 1, 0, 129280, 512},
       experts(256, 6, 2048, {shared(1), window(128), {"q_lora_rank", 1024}, {"o_lora_rank", 1024}, {"o_groups", 8}}) +
           indexer(64, 512), {read_experts, read_deepseek_v4}},
      {{"mistral4"}, gated, {36, 4096, 32, 0, 12288, 131072},
       experts(128, 4, 2048, {shared(1)}) + latent(1024, 256, 64, 128), deepseek},
      {{"glm4_moe"}, gated, {46, 4096, 96, 8, 10944, 151552}, experts(128, 8, 1408, {shared(1), dense_first(1)}), {read_experts}},
      {{"glm4_moe_lite"}, gated, {47, 2048, 20, 0, 10240, 154880},
       experts(64, 4, 1536, {shared(1), dense_first(1)}) + latent(768, 512, 192, 256), deepseek},
      {{"glm_moe_dsa"}, gated, {78, 6144, 64, 0, 12288, 154880},
       experts(256, 8, 2048, {shared(1), dense_first(3)}) + latent(2048, 512, 192, 256) + indexer(32, 2048), indexed},
      {{"minimax_m2"}, gated, {62, 3072, 48, 8, 1536, 200064, 128}, experts(256, 8), {read_experts}},
      {{"minimax_m3", "minimax_m3_vl"}, gated, {60, 6144, 64, 4, 3072, 200064, 128},
       experts(128, 4, 0, {{"shared_intermediate_size", 3072}}), {read_experts, read_minimax_m3}},
      {{"ernie4_5_moe"}, gated, {28, 2560, 20, 4, 12288, 103424}, experts(64, 6, 1536, {tied, shared(2), dense_first(1)}), {read_experts}},
      {{"hunyuan_v1_moe"}, gated, {32, 4096, 32, 0, 11008, 290943}, experts(1, 1, 0, {shared(1)}), {read_experts}},
      {{"dots1"}, gated, {62, 4608, 32, 32, 10944, 152064},
       {{"moe_intermediate_size", 1408}, window(4096), {"max_window_layers", 62}}, windowed},
      {{"mimo_v2_flash"}, gated, {48, 4096, 64, 4, 16384, 152576},
       experts(256, 8, 2048, {dense_first(1), window(128), {"head_dim", 192}, {"v_head_dim", 128}}), {read_experts, read_mimo_v2}},
  };
}

std::vector<Family> linear_families() {
  const Defaults qwen_shared = {{"shared_expert_intermediate_size", 512}};
  const std::vector<ReadStep> qwen = {read_experts, read_gated_delta_net};
  return {
      {{"qwen3_next"}, gated, {48, 2048, 16, 2, 5632, 151936, 256}, experts(512, 10, 512, qwen_shared), qwen},
      {{"qwen3_5"}, gated, {32, 4096, 16, 4, 12288, 248320, 256}, {}, {read_gated_delta_net}},
      {{"qwen3_5_moe"}, gated, {40, 2048, 16, 2, 0, 248320, 256}, experts(256, 8, 512, qwen_shared), qwen},
      {{"kimi_linear"}, gated, {27, 2304, 32, 0, 9216, 163840},
       experts(256, 8, 1024, {shared(1), dense_first(1)}) + latent(0, 512, 128, 128),
       {read_experts, read_latent_attention, read_kimi_linear}},
      {{"minimax", "minimax_text_01", "minimax_m1"}, gated, {32, 4096, 32, 8, 14336, 32000}, experts(8, 2),
       {read_experts, read_lightning_attention}},
      {{"nemotron_h"}, plain, {0, 4096, 32, 8, 21504, 131072, 128},
       experts(8, 2, 7688, {{"moe_shared_expert_intermediate_size", 7688}}), {read_nemotron_h}},
      {{"granitemoehybrid"}, gated, {32, 4096, 32, 0, 11008, 32000},
       experts(8, 2, 0, {{"shared_intermediate_size", 1024}}), {read_experts, read_granite_hybrid}},
      {{"bamba"}, gated, {32, 4096, 32, 8, 14336, 128000}, {}, {read_bamba}},
      {{"jamba"}, gated, {32, 4096, 32, 8, 14336, 65536},
       experts(16, 2, 0, {{"expert_layer_period", 2}, {"expert_layer_offset", 1}}), {read_experts, read_jamba}},
      {{"mamba2"}, plain, {64, 4096, 128, 0, 0, 32768, 64}, {}, {read_mamba2}},
  };
}
// clang-format on

}  // namespace

const Family* find_family(std::string_view model_type) {
  static const std::array tables = {dense_families(), expert_families(), linear_families()};
  // The language model of a larger one has this suffix.
  if (constexpr std::string_view suffix = "_text"; model_type.ends_with(suffix))
    model_type.remove_suffix(suffix.size());
  for (const std::vector<Family>& table : tables) {
    for (const Family& family : table) {
      if (std::ranges::find(family.model_types, model_type) != family.model_types.end()) return &family;
    }
  }
  return nullptr;
}

}  // namespace closim::inline models
