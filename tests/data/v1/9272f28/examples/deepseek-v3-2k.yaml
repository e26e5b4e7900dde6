# DeepSeek-V3's published step on 2,048 H800s, on its eight-plane, two-tier InfiniBand fabric.
#
# From arXiv:2412.19437 and "Insights into DeepSeek-V3", whose table 4 reports 19.926 s. DeepSeek hides its all-to-alls
# with DualPipe, which closim does not model; docs/validation.md says what that means for the comparison.
name: deepseek-v3-2k
fabric:
  gpus: 2048
  host: {base: dgx-h100, gpu: h800}
  switch: qm9700
  planes: 8
jobs:
  - name: pretrain
    training: {model: deepseek-v3, precision: fp8, pp: 16, ep: 64, sequence: 4096, global_batch: 15360}
