# 10,240 racks, with one training job on all 327,680 GPUs.
name: 10k-racks
fabric:
  racks: 10240
  host: dgx-h100
  switch: sn5600
jobs:
  - name: pretrain
    training: {model: llama3-405b, tp: 8, pp: 16, dp: 2560, virtual_stages: 2, sequence: 8192, global_batch: 40960}
