# A training job beside another tenant's incast, on a lossless fabric with no congestion control.
#
# The two jobs share no host, and no link that they share is full. But the incast's queue pauses the links before it,
# and the training job's traffic waits on those. Try --what-if, and --set network.sharing=max_min to see what a fair
# fabric would give.
name: noisy-neighbor
fabric: {gpus: 512, host: dgx-h100, switch: sn5600, rails: 1, levels: [{down: 32, up: 32}, {down: 16}]}
jobs:
  - name: training
    training: {model: llama3-70b, tp: 8, pp: 4, dp: 8, sequence: 8192, global_batch: 64}
    placement: random
  - name: neighbor
    traffic: {pattern: incast, size: 1GB, ranks: 16, repeat: true}
    placement: {strategy: random, gpus_per_host: 1}
