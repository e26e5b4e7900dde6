# Kimi K2, a trillion-parameter expert model, on 98,304 GPUs in 1,536 racks of GB300 NVL72.
#
# The job takes 64 of each rack's 72 GPUs, so that each expert group fills one rack and its all-to-alls stay on NVLink.
# The design is made up. To see what groups that straddle racks cost:
#   closim run moe-100k --set jobs.0.placement=packed --set jobs.0.training.dp=12288
name: moe-100k
fabric: {racks: 1536, host: gb300-nvl72, switch: q3400}
jobs:
  - name: pretrain
    training: {model: kimi-k2, framework: megatron, precision: fp8, pp: 8, virtual_stages: 2, ep: 64, sequence: 4096}
    placement: {gpus_per_domain: 64}
