# 128 racks of GB200 NVL72: 9,216 GPUs on four rails of InfiniBand.
#
# The size and the rails are those of NVIDIA's largest DGX GB200 SuperPOD (docs.nvidia.com/dgx-superpod). Its units have
# more leaves than this plain non-blocking tree needs.
name: nvl72-9k
fabric: {racks: 128, host: gb200-nvl72, switch: qm9700}
jobs:
  - name: pretrain
    training: {model: llama3-405b, tp: 8, pp: 9, global_batch: 2048}
