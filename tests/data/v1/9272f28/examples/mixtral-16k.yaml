# Mixtral 8x22B on 16,384 GPUs, with its eight experts spread over four hosts.
#
# To see what one popular expert costs:  closim run mixtral-16k --set jobs.0.training.expert_skew=1.5
name: mixtral-16k
fabric: {gpus: 16384, host: dgx-h100, switch: sn5600}
jobs:
  - name: pretrain
    training: {model: mixtral-8x22b, tp: 4, pp: 8, ep: 8, sequence: 4096, global_batch: 4096}
