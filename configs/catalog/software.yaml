# Releases of NVIDIA's training container, with the speed of their kernels for experts on each generation of GPU.
# `tools/dev validate --fit` gives the fitted figures; see docs/reference/validation.md.
nemo-26.08: &latest
  ampere: {expert_efficiency: 0.75, expert_overhead_us: 1000}
  hopper: {expert_efficiency: 1, expert_overhead_us: 845}
  blackwell: {expert_efficiency: 0.977, expert_overhead_us: 55}
  blackwell_ultra: {expert_efficiency: 1, expert_overhead_us: 79}
  source: Blackwell's figures are fitted to this release's runs of Qwen3 on the GB200 and the GB300 (NVIDIA-NeMo/Megatron-Bridge@067f987). Hopper's are fitted to Qwen3 under release 26.04, since Qwen3 30B on the H100 changed by under 2% between them. Ampere's are estimates.
nemo-26.04:
  <<: *latest
  blackwell: {expert_efficiency: 0.489, expert_overhead_us: 375}
  blackwell_ultra: {expert_efficiency: 0.568, expert_overhead_us: 92}
  source: Blackwell's figures are fitted to this release's runs of Qwen3 on the B200 and the B300 (NVIDIA-NeMo/Megatron-Bridge@067f987). The rest is as in nemo-26.08.
