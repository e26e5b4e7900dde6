# Peak rates are dense, for SXM parts. The efficiencies are shares of a peak that a whole training run sustains.
a100:
  bf16_tflops: 312
  fp8_tflops: 0
  memory_bandwidth: 2TB/s
  nvlink_speed: 300GB/s
  nvlink_efficiency: 0.78
  matmul_efficiency: 0.8
  attention_efficiency: 0.6
  source: Peaks and NVLink from stas00/ml-engineering@744d01e (ring all-reduce reached 234.9 GB/s). The matmul and attention efficiencies are estimates.
h100:
  bf16_tflops: 989
  fp8_tflops: 1979
  memory_bandwidth: 3.35TB/s
  nvlink_speed: 450GB/s
  nvlink_efficiency: 0.82
  matmul_efficiency: 0.67
  attention_efficiency: 0.5
  source: Peaks and NVLink from stas00/ml-engineering@744d01e; a ring reaches about 370 GB/s (NVIDIA/nccl-tests issue 212). The matmul and attention efficiencies are estimates.
h200:
  bf16_tflops: 989
  fp8_tflops: 1979
  memory_bandwidth: 4.8TB/s
  nvlink_speed: 450GB/s
  nvlink_efficiency: 0.82
  matmul_efficiency: 0.67
  attention_efficiency: 0.5
  source: Peaks and NVLink from stas00/ml-engineering@744d01e (ring all-reduce reached 367.6 GB/s). The matmul and attention efficiencies are estimates.
b200:
  bf16_tflops: 2250
  fp8_tflops: 4500
  memory_bandwidth: 8TB/s
  nvlink_speed: 900GB/s
  nvlink_efficiency: 0.76
  matmul_efficiency: 0.65
  attention_efficiency: 0.45
  source: Peaks and NVLink from stas00/ml-engineering@744d01e (ring all-reduce reached 682.2 GB/s). The matmul and attention efficiencies are estimates.
b300:
  bf16_tflops: 2250
  fp8_tflops: 4500
  memory_bandwidth: 8TB/s
  nvlink_speed: 900GB/s
  nvlink_efficiency: 0.76
  matmul_efficiency: 0.65
  attention_efficiency: 0.45
  source: Every figure is an estimate, taken to equal the B200's.
gb200:
  bf16_tflops: 2500
  fp8_tflops: 5000
  memory_bandwidth: 8TB/s
  nvlink_speed: 900GB/s
  nvlink_efficiency: 0.76
  matmul_efficiency: 0.61
  attention_efficiency: 0.45
  source: Peaks and NVLink speed from stas00/ml-engineering@744d01e. The efficiencies are estimates.
