# Meta's 24,576-GPU RoCE fabric, training Llama 3 405B on 16,384 of its GPUs.
#
# The fabric and the job are from "The Llama 3 Herd of Models" (arXiv:2407.21783), section 3.3 and table 4,
# which reports 400 TFLOP/s per GPU. The lines marked as assumptions are not in the paper.
#
# To see what the 7:1 tier costs a job that ignores it:  closim run meta-24k --set jobs.0.placement=random
name: meta-24k
fabric:
  gpus: 24576
  host: {base: dgx-h100, per_rack: 2}
  switch: tomahawk4                # assumption: the rack switch's chip
  rails: 1                         # one switch on top of each rack
  levels:
    - {down: 16, up: 16}           # a rack of 16 GPUs
    - down: 192                    # a non-blocking pod of 192 racks
      up: 28                       # about 7:1 between pods
      switch: {ports: 576, port_speed: 400G}   # assumption: a modular chassis
    - {down: 64}
network:
  transport: roce
  routing: ecmp
  queue_pairs: 16                  # 16 flows between each pair of GPUs
jobs:
  - name: pretrain
    training:
      model: llama3-405b
      tp: 8
      pp: 16
      dp: 128
      virtual_stages: 2            # assumption: the paper interleaves, and does not say how many ways
      sequence: 8192
      global_batch: 2048
      gradient_precision: fp32
