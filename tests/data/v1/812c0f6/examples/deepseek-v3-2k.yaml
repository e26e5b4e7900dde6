# DeepSeek-V3's published step on 2,048 H800s, on its eight-plane, two-tier InfiniBand fabric.
#
# From arXiv:2412.19437 and "Insights into DeepSeek-V3", whose table 4 reports 19.926 s. DualPipe hides the all-to-alls
# of one microbatch behind the compute of another.
#
# To see what that saves:  closim run deepseek-v3-2k --set jobs.0.training.schedule=1f1b
name: deepseek-v3-2k
fabric:
  gpus: 2048
  host: {base: dgx-h100, gpu: h800}
  switch: qm9700
  planes: 8
jobs:
  - name: pretrain
    training:
      model: deepseek-v3
      precision: fp8
      pp: 16
      ep: 64
      schedule: dualpipe
      sequence: 4096
      global_batch: 15360
