llama3-8b:
  layers: 32
  hidden: 4096
  heads: 32
  kv_heads: 8
  ffn: 14336
  gated: true
  vocab: 128256
  source: The Llama 3 paper (arXiv:2407.21783, table 3); the vocabulary is that of meta-llama/llama-models.
llama3-70b:
  layers: 80
  hidden: 8192
  heads: 64
  kv_heads: 8
  ffn: 28672
  gated: true
  vocab: 128256
  source: The Llama 3 paper (arXiv:2407.21783, table 3); the vocabulary is that of meta-llama/llama-models.
llama3-405b:
  layers: 126
  hidden: 16384
  heads: 128
  kv_heads: 8
  ffn: 53248
  gated: true
  vocab: 128256
  source: The Llama 3 paper (arXiv:2407.21783, table 3); the vocabulary is that of meta-llama/llama-models.
gpt3-175b:
  layers: 96
  hidden: 12288
  heads: 96
  ffn: 49152
  gated: false
  vocab: 51200
  source: The 175B model of Korthikanti et al. 2022, as in calculon-ai/calculon@caa4b11. The vocabulary is an estimate.
