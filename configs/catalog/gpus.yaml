# Peak rates are dense, for SXM parts. `tools/dev validate --fit` gives the fitted figures; see docs/reference/validation.md.
a100: &ampere
  bf16_tflops: 312
  fp8_tflops: 0
  memory: 80GiB
  memory_bandwidth: 2TB/s
  nvlink_speed: 300GB/s
  compute_capability: 8
  nvlink_efficiency: 0.78
  nic_efficiency: 0.975
  p2p_efficiency: 0.92
  relay_efficiency: 0.93
  tree_efficiency: 0.75
  nvls_speedup: 0
  latency_scale: 1.447
  relay_latency_scale: 5.491
  nvls_latency_scale: 1.3
  matmul_efficiency: 0.783
  fp8_efficiency: 0.8
  attention_efficiency: 0.6
  memory_efficiency: 0.817
  tensor_overlap: 0
  layer_overhead_us: 462
  torch_attention_efficiency: 0.6
  communication_sm_share: 0.148
  read_efficiency: 0.76
  kernel_latency_scale: 1.7
  mig: a100-80gb
  source: Peaks, memory and NVLink from stas00/ml-engineering@744d01e, where a ring reaches 234.9 GB/s. The figures for trees, sends, both kinds of attention, serving and mixed rings are estimates, and the rest are fitted.
a100-40gb:
  bf16_tflops: 312
  fp8_tflops: 0
  memory: 40GiB
  memory_bandwidth: 1555GB/s
  <<: *ampere
  mig: a100-40gb
  source: The memory's bandwidth is an estimate, and the rest is the 80 GB part's.
a30:
  bf16_tflops: 165
  fp8_tflops: 0
  memory: 24GiB
  memory_bandwidth: 933GB/s
  nvlink_speed: 100GB/s
  <<: *ampere
  mig: a30
  source: The rates are estimates, and the rest is the A100's.
h100: &hopper
  bf16_tflops: 989
  fp8_tflops: 1979
  memory: 80GiB
  memory_bandwidth: 3.35TB/s
  nvlink_speed: 450GB/s
  compute_capability: 9
  nvlink_efficiency: 0.82
  nic_efficiency: 0.973
  p2p_efficiency: 0.914
  relay_efficiency: 0.97
  tree_efficiency: 0.75
  nvls_speedup: 1.286
  latency_scale: 1.735
  relay_latency_scale: 4.621
  nvls_latency_scale: 1.333
  matmul_efficiency: 0.647
  fp8_efficiency: 0.596
  attention_efficiency: 0.72
  memory_efficiency: 0.544
  tensor_overlap: 0.531
  layer_overhead_us: 372
  torch_attention_efficiency: 0.35
  communication_sm_share: 0.152
  read_efficiency: 0.76
  kernel_latency_scale: 1.39
  mig: h100-80gb
  source: Peaks, memory and NVLink from stas00/ml-engineering@744d01e; a ring reaches about 370 GB/s (NVIDIA/nccl-tests issue 212). The figures for trees and PyTorch's attention are estimates, DeepEP holds 20 of its 132 SMs, and the rest are fitted, those for serving against Blackwell's.
h100-hbm2e:
  bf16_tflops: 989
  fp8_tflops: 1979
  memory: 96GiB
  memory_bandwidth: 2.4TB/s
  nvlink_speed: 450GB/s
  <<: *hopper
  matmul_efficiency: 0.58
  fp8_efficiency: 0.456
  attention_efficiency: 0.45
  torch_attention_efficiency: 0.2
  mig: h100-96gb
  source: Meta's H100 with HBM2e, held to 500 W, from the benchmarks of pytorch/torchtitan@b5bcd76. The figures for matrix products and PyTorch's attention are fitted, the other attention's is an estimate, and the rest is the H100's. Its MIG profiles are an estimate, those of the H100 with 96 GB in NVIDIA/gpu-operator@db0bb63.
h200:
  bf16_tflops: 989
  fp8_tflops: 1979
  memory: 141GiB
  memory_bandwidth: 4.8TB/s
  nvlink_speed: 450GB/s
  <<: *hopper
  mig: h200
  source: Peaks, memory and NVLink from stas00/ml-engineering@744d01e. The rest is the H100's.
h800:
  bf16_tflops: 989
  fp8_tflops: 1979
  memory: 80GiB
  memory_bandwidth: 3.35TB/s
  nvlink_speed: 200GB/s
  <<: *hopper
  mig: h800
  source: An H100 with slower NVLink, which reaches about 160 GB/s (deepseek-ai/DeepEP). The rest is the H100's.
b200: &blackwell
  bf16_tflops: 2250
  fp8_tflops: 4500
  fp4_tflops: 9000
  memory: 180GiB
  memory_bandwidth: 8TB/s
  nvlink_speed: 900GB/s
  compute_capability: 10
  nvlink_efficiency: 0.76
  nic_efficiency: 0.959
  p2p_efficiency: 0.92
  relay_efficiency: 0.93
  tree_efficiency: 0.75
  nvls_speedup: 1.221
  latency_scale: 2.535
  relay_latency_scale: 4.622
  nvls_latency_scale: 1.545
  matmul_efficiency: 0.61
  fp8_efficiency: 0.461
  fp4_efficiency: 0.438
  attention_efficiency: 0.44
  memory_efficiency: 0.8
  tensor_overlap: 0.5
  layer_overhead_us: 100
  torch_attention_efficiency: 0.35
  communication_sm_share: 0.135
  mig: b200
  source: Peaks, memory and NVLink from stas00/ml-engineering@744d01e, where a ring reaches 682.2 GB/s. The figures for FP8, FP4 and attention are fitted to NVIDIA's runs on the B200 and the GB200 together, and those for rings and NVLink SHARP to nccl-tests. The rest are estimates.
b300: &blackwell_ultra
  bf16_tflops: 2250
  fp8_tflops: 4500
  fp4_tflops: 13125
  memory: 270GiB
  memory_bandwidth: 8TB/s
  nvlink_speed: 900GB/s
  compute_capability: 10.3
  <<: *blackwell
  fp8_efficiency: 0.579
  fp4_efficiency: 0.376
  attention_efficiency: 0.466
  mig: b300
  source: Peaks and the memory's bandwidth from stas00/ml-engineering@744d01e, and FP4 from glennklockwood.com/garden/processors/B300. The usable part of its 288 GB is an estimate. The figures for FP8, FP4 and attention are fitted to NVIDIA's runs on the GB300, and the rest is the B200's. MIG profiles from NVIDIA/gpu-operator@e4653c8; their multiprocessors are estimates.
gb200:
  bf16_tflops: 2500
  fp8_tflops: 5000
  fp4_tflops: 10000
  memory: 186GiB
  memory_bandwidth: 8TB/s
  nvlink_speed: 900GB/s
  <<: *blackwell
  mig: gb200
  source: Peaks, memory and NVLink from stas00/ml-engineering@744d01e. The rest is the B200's. MIG profiles from NVIDIA/gpu-operator@a05d0ed and NVIDIA/mig-parted issue 227.
gb300:
  bf16_tflops: 2500
  fp8_tflops: 5000
  fp4_tflops: 15000
  memory: 284208MiB
  memory_bandwidth: 8TB/s
  nvlink_speed: 900GB/s
  <<: *blackwell_ultra
  mig: gb300
  source: Peaks, memory and NVLink from gb300.yaml of ai-dynamo/aiconfigurator@095f58a. The rest is the B300's. MIG profiles from NVIDIA/gpu-operator@7031fcc; their multiprocessors are estimates.
rubin:
  bf16_tflops: 4000
  fp8_tflops: 17500
  fp4_tflops: 35000
  memory: 288GB
  memory_bandwidth: 22TB/s
  nvlink_speed: 1800GB/s
  <<: *blackwell_ultra
  mig: b300
  source: Peaks, memory and NVLink as announced, from stas00/ml-engineering@744d01e; Meta plans on 19.2 TB/s and 1,500 GB/s. No training run is published, so every efficiency is an estimate, the GB300's. Its MIG profiles are an estimate, those of the B300, which also has 288 GB.
mi300x: &cdna
  bf16_tflops: 1307
  fp8_tflops: 2610
  memory: 192GiB
  memory_bandwidth: 5.3TB/s
  nvlink_speed: 448GB/s
  <<: *hopper
  nvlink_efficiency: 0.75
  nvls_speedup: 0
  matmul_efficiency: 0.4
  fp8_efficiency: 0.34
  attention_efficiency: 0.3
  torch_attention_efficiency: 0.2
  mig: none
  source: Peaks, memory and seven links of 64 GB/s from stas00/ml-engineering@744d01e, whose best matrix product reaches 51.4% of the peak, against the H100's 80.3%. The H100's matrix figures are scaled by that. The rest are estimates, and RCCL is taken to behave as NCCL.
mi355x:
  bf16_tflops: 2500
  fp8_tflops: 5000
  fp4_tflops: 10100
  memory: 288GiB
  memory_bandwidth: 8TB/s
  nvlink_speed: 535.5GB/s
  <<: *cdna
  matmul_efficiency: 0.48
  fp8_efficiency: 0.41
  fp4_efficiency: 0.35
  source: Peaks, memory and seven links of 76.5 GB/s from stas00/ml-engineering@744d01e, whose best matrix product reaches 62.6% of the peak. The H100's matrix figures are scaled by that, and the rest are estimates.
