# 100,000 Hopper GPUs on Spectrum-X Ethernet, like xAI's Colossus.
#
# NVIDIA's announcement of October 2024 gives the GPUs, the SN5600 switches and adaptive routing. The three non-blocking
# tiers, 400 Gb/s for each GPU and 64 GPUs in a rack are assumptions.
name: colossus-100k
fabric:
  gpus: 100000
  host: {base: dgx-h100, per_rack: 8, units: 4}
  switch: sn5600
network: {routing: adaptive}
jobs:
  - name: pretrain
    training: {model: llama3-405b, tp: 8, pp: 16, virtual_stages: 2}
