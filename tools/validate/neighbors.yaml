# Whole training steps beside a neighbor, on hosts of 8 GPUs. The models are small, so that packets can run them.
Dense, beside an incast, PFC with ECMP:
  fabric: &fabric {gpus: 64, host: dgx-h100, rails: 1, levels: [{down: 16, up: 8}, {down: 4}]}
  network: {transport: roce}
  jobs:
    - &dense
      training: {model: {layers: 8, hidden: 4096, heads: 32, vocab: 8000}, tp: 8, pp: 2, dp: 2, sequence: 4096, global_batch: 16}
      placement: random
    - {traffic: {pattern: incast, size: 200MB, ranks: 16, repeat: true}, placement: random}
Dense, beside a permutation, InfiniBand:
  fabric: *fabric
  network: {transport: infiniband, routing: ftree}
  jobs:
    - *dense
    - {traffic: {pattern: permutation, size: 50MB, ranks: 8, repeat: true}, placement: {strategy: random, gpus_per_host: 2}}
Experts, beside an all-to-all, PFC with ECMP:
  fabric: *fabric
  network: {transport: roce}
  jobs:
    - &experts
      training: {model: {layers: 4, hidden: 1024, heads: 8, vocab: 8000, experts: 32}, ep: 32, dp: 32, sequence: 4096, global_batch: 64}
      placement: random
    - {collective: {op: alltoall, size: 512MB, ranks: 32}, placement: random}
Experts, beside an incast, PFC with adaptive routing:
  fabric: *fabric
  network: {transport: roce, routing: adaptive}
  jobs:
    - *experts
    - {traffic: {pattern: incast, size: 20MB, ranks: 16, repeat: true}, placement: random}
