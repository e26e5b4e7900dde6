# 100,000 GPUs on InfiniBand, routed by the subnet manager's ftree engine.
#
# One subnet has 49,151 LIDs, so the hosts' ports are dealt across four planes.
name: infiniband-100k
fabric:
  gpus: 100000
  host: dgx-h100
  switch: qm9700
network:
  transport: infiniband
  routing: ftree
jobs:
  - name: pretrain
    training: {model: llama3-405b, tp: 8, pp: 10, dp: 1250, virtual_stages: 2, sequence: 8192, global_batch: 12500}
