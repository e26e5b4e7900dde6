# One training step of Llama 3 405B on 131,072 H100s and a non-blocking RoCE fabric.
version: 1
name: llama3-405b-131k
seed: 1
engine: flow
fabric:
  topology: clos
  gpus: 131072
  host: dgx-h100
  switch: sn5600
  oversubscription: 1
  tiers: auto
  rails: auto
  planes: auto
network:
  transport: roce
  routing: ecmp
  mtu: 9000
  queue_pairs: 1
jobs:
  - name: pretrain
    training: {model: llama3-405b, tp: 8, pp: 16, dp: 1024, virtual_stages: 2, sequence: 8192, global_batch: 16384}
    placement: packed
