# Published training runs. A run's `training` adds to its source's. `fit` marks those that the catalog's figures are
# fitted to.

# NVIDIA/dgxc-benchmarking@85380ff, llama3.1/README.md.
- source: NVIDIA Llama 3.1
  gpu: h100
  fabric: {host: dgx-h100, switch: qm9700}
  training: {sequence: 8192, cp: 2}
  runs:
    - {name: 8B BF16, gpus: 8, seconds: 12.27, fit: true, training: {model: llama3-8b, precision: bf16, global_batch: 128}}
    - {name: 8B BF16, gpus: 16, seconds: 12.3, training: {model: llama3-8b, precision: bf16, global_batch: 256}}
    - {name: 8B BF16, gpus: 32, seconds: 12.32, training: {model: llama3-8b, precision: bf16, global_batch: 512}}
    - {name: 8B BF16, gpus: 64, seconds: 12.33, training: {model: llama3-8b, precision: bf16, global_batch: 1024}}
    - {name: 8B BF16, gpus: 128, seconds: 12.33, training: {model: llama3-8b, precision: bf16, global_batch: 2048}}
    - {name: 8B FP8, gpus: 8, seconds: 9.33, fit: true, training: {model: llama3-8b, precision: fp8, global_batch: 128}}
    - {name: 8B FP8, gpus: 16, seconds: 9.36, training: {model: llama3-8b, precision: fp8, global_batch: 256}}
    - {name: 8B FP8, gpus: 32, seconds: 9.43, training: {model: llama3-8b, precision: fp8, global_batch: 512}}
    - {name: 8B FP8, gpus: 64, seconds: 9.48, training: {model: llama3-8b, precision: fp8, global_batch: 1024}}
    - {name: 8B FP8, gpus: 128, seconds: 9.54, training: {model: llama3-8b, precision: fp8, global_batch: 2048}}
    - {name: 70B BF16, gpus: 64, seconds: 14.66, fit: true, training: {model: llama3-70b, precision: bf16, tp: 4, pp: 4, virtual_stages: 5, global_batch: 128}}
    - {name: 70B BF16, gpus: 128, seconds: 14.67, training: {model: llama3-70b, precision: bf16, tp: 4, pp: 4, virtual_stages: 5, global_batch: 256}}
    - {name: 70B BF16, gpus: 256, seconds: 14.68, training: {model: llama3-70b, precision: bf16, tp: 4, pp: 4, virtual_stages: 5, global_batch: 512}}
    - {name: 70B BF16, gpus: 512, seconds: 14.67, training: {model: llama3-70b, precision: bf16, tp: 4, pp: 4, virtual_stages: 5, global_batch: 1024}}
    - {name: 70B BF16, gpus: 1024, seconds: 14.65, training: {model: llama3-70b, precision: bf16, tp: 4, pp: 4, virtual_stages: 5, global_batch: 2048}}
    - {name: 70B BF16, gpus: 2048, seconds: 14.66, training: {model: llama3-70b, precision: bf16, tp: 4, pp: 4, virtual_stages: 5, global_batch: 4096}}
    - {name: 405B BF16, gpus: 512, seconds: 19.78, fit: true, training: {model: llama3-405b, precision: bf16, tp: 8, pp: 8, virtual_stages: 8, global_batch: 256}}
    - {name: 405B BF16, gpus: 1024, seconds: 19.84, training: {model: llama3-405b, precision: bf16, tp: 8, pp: 8, virtual_stages: 8, global_batch: 512}}
    - {name: 405B BF16, gpus: 2048, seconds: 19.87, training: {model: llama3-405b, precision: bf16, tp: 8, pp: 8, virtual_stages: 8, global_batch: 1024}}
    - {name: 405B FP8, gpus: 512, seconds: 12.37, fit: true, training: {model: llama3-405b, precision: fp8, tp: 8, pp: 8, virtual_stages: 8, global_batch: 256}}
    - {name: 405B FP8, gpus: 1024, seconds: 12.42, training: {model: llama3-405b, precision: fp8, tp: 8, pp: 8, virtual_stages: 8, global_batch: 512}}
    - {name: 405B FP8, gpus: 2048, seconds: 12.56, training: {model: llama3-405b, precision: fp8, tp: 8, pp: 8, virtual_stages: 8, global_batch: 1024}}

# Korthikanti et al. 2022, as in calculon-ai/calculon@caa4b11, validation/seqsel/tab5.
- source: Korthikanti
  gpu: a100
  fabric: {host: dgx-a100, switch: qm8700}
  training: {sequence: 2048, tp: 8, flash_attention: false, overlap: false}
  runs:
    - {name: 22B full recompute, gpus: 8, seconds: 1.42, fit: true, training: {model: {layers: 48, hidden: 6144, heads: 64, vocab: 51200}, pp: 1, virtual_stages: 1, global_batch: 4, micro_batch: 4, recompute: full, sequence_parallel: false}}
    - {name: 22B selective, gpus: 8, seconds: 1.1, fit: true, training: {model: {layers: 48, hidden: 6144, heads: 64, vocab: 51200}, pp: 1, virtual_stages: 1, global_batch: 4, micro_batch: 4, recompute: selective}}
    - {name: 175B full recompute, gpus: 64, seconds: 18.13, training: {model: {layers: 96, hidden: 12288, heads: 96, vocab: 51200}, pp: 8, virtual_stages: 3, global_batch: 64, micro_batch: 1, recompute: full, sequence_parallel: false}}
    - {name: 175B selective, gpus: 64, seconds: 13.75, fit: true, training: {model: {layers: 96, hidden: 12288, heads: 96, vocab: 51200}, pp: 8, virtual_stages: 3, global_batch: 64, micro_batch: 1, recompute: selective}}
    - {name: 530B full recompute, gpus: 280, seconds: 49.05, training: {model: {layers: 105, hidden: 20480, heads: 128, vocab: 51200}, pp: 35, virtual_stages: 3, global_batch: 280, micro_batch: 1, recompute: full, sequence_parallel: false}}
    - {name: 530B selective, gpus: 280, seconds: 37.83, training: {model: {layers: 105, hidden: 20480, heads: 128, vocab: 51200}, pp: 35, virtual_stages: 3, global_batch: 280, micro_batch: 1, recompute: selective}}
    - {name: 1T full recompute, gpus: 512, seconds: 94.42, fit: true, training: {model: {layers: 128, hidden: 25600, heads: 160, vocab: 51200}, pp: 64, virtual_stages: 1, global_batch: 512, micro_batch: 1, recompute: full, sequence_parallel: false}}
    - {name: 1T selective, gpus: 512, seconds: 71.49, training: {model: {layers: 128, hidden: 25600, heads: 160, vocab: 51200}, pp: 64, virtual_stages: 1, global_batch: 512, micro_batch: 1, recompute: selective}}

# NVIDIA/Megatron-LM, images/cases_april2021.png and examples/academic_paper_scripts/sc21/run_table_1.sh. The seconds
# follow from the published TFLOP/s and the paper's count of 96 B s l h^2 (1 + s/6h + V/16lh) operations in a step.
- source: Megatron SC21
  gpu: a100
  fabric: {host: dgx-a100, switch: qm8700}
  training: {sequence: 2048, recompute: full, sequence_parallel: false, flash_attention: false, overlap: false, zero: 0}
  runs:
    - {name: 1.7B, gpus: 32, seconds: 3.528, fit: true, training: {model: {layers: 24, hidden: 2304, heads: 24, vocab: 51200}, tp: 1, pp: 1, virtual_stages: 1, global_batch: 512, micro_batch: 16}}
    - {name: 3.6B, gpus: 64, seconds: 3.697, training: {model: {layers: 30, hidden: 3072, heads: 32, vocab: 51200}, tp: 2, pp: 1, virtual_stages: 1, global_batch: 512, micro_batch: 16}}
    - {name: 7.5B, gpus: 128, seconds: 3.696, training: {model: {layers: 36, hidden: 4096, heads: 32, vocab: 51200}, tp: 4, pp: 1, virtual_stages: 1, global_batch: 512, micro_batch: 16}}
    - {name: 39B, gpus: 512, seconds: 14.45, fit: true, training: {model: {layers: 48, hidden: 8192, heads: 64, vocab: 51200}, tp: 8, pp: 2, virtual_stages: 1, global_batch: 1536, micro_batch: 4}}
    - {name: 146B, gpus: 1536, seconds: 24.82, training: {model: {layers: 80, hidden: 12288, heads: 96, vocab: 51200}, tp: 8, pp: 8, virtual_stages: 2, global_batch: 2304, micro_batch: 2}}
    - {name: 530B, gpus: 2520, seconds: 54.08, training: {model: {layers: 105, hidden: 20480, heads: 128, vocab: 51200}, tp: 8, pp: 35, virtual_stages: 3, global_batch: 2520, micro_batch: 1}}
    - {name: 1T, gpus: 3072, seconds: 102.6, training: {model: {layers: 128, hidden: 25600, heads: 160, vocab: 51200}, tp: 8, pp: 64, virtual_stages: 1, global_batch: 3072, micro_batch: 1}}

# arXiv:2407.21783, table 4, on the fabric of configs/meta-24k.yaml. The paper gives neither its virtual stages nor its
# count of operations, which is taken to be closim's.
- source: Meta Llama 3
  gpu: h100
  fabric:
    host: {base: dgx-h100, per_rack: 2}
    switch: tomahawk4
    rails: 1
    levels: [{down: 16, up: 16}, {down: 192, up: 28, switch: {ports: 576, port_speed: 400G}}, {down: 64}]
  network: {queue_pairs: 16}
  training: {model: llama3-405b, tp: 8, pp: 16, virtual_stages: 2, gradient_precision: fp32}
  runs:
    - {name: 405B, gpus: 8192, tflops: 430, training: {global_batch: 2048}}
    - {name: 405B, gpus: 16384, tflops: 400, training: {global_batch: 2048}}
    - {name: 405B long context, gpus: 16384, tflops: 380, fit: true, training: {cp: 16, sequence: 131072, global_batch: 128}}

# arXiv:2412.19437, and table 4 of "Insights into DeepSeek-V3".
- source: DeepSeek
  gpu: h800
  fabric: {host: {base: dgx-h100, gpu: h800}, switch: qm9700, planes: 8}
  training: {model: deepseek-v3, precision: fp8, sequence: 4096}
  runs:
    - {name: V3, gpus: 2048, seconds: 19.926, training: {pp: 16, ep: 64, global_batch: 15360}}
