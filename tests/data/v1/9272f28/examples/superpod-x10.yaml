# Ten DGX H100 SuperPODs of four scalable units, joined through a core.
#
# A pod is that of NVIDIA's reference architecture (docs.nvidia.com/dgx-superpod): 127 nodes and the fabric manager. To
# reach a core, its 16 spines become 32, each with half of its ports up.
#
#   closim size superpod-x10 --explain
#   closim size superpod-x10 --set "fabric.oversubscription=[1, 4]"   # a quarter of the cables between pods
name: superpod-x10
fabric: {topology: superpod, host: dgx-h100, units: 4, pods: 10}
jobs:
  - name: pretrain
    training: {model: llama3-70b, tp: 8, pp: 2, micro_batch: 1, virtual_stages: 2}
