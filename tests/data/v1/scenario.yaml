version: 1
name: stored
seed: 7
engine: flow
diagnose: true
fabric:
  topology: clos
  gpus: 64
  host: {base: dgx-h100, nic_speed: 400G, per_rack: 2}
  switch: {ports: 16, port_speed: 400G, latency: 500ns}
  oversubscription: "3:1"
  tiers: auto
  rails: 2
  planes: auto
network: {transport: roce, routing: ecmp, mtu: 9000, queue_pairs: 2, pxn: true}
mig:
  - {hosts: 7, gpus: 4-7, slices: {1g.10gb: 4, 3g.40gb: 1}}
jobs:
  - name: train
    training: {model: llama3-8b, tp: 4, pp: 2, dp: 4, sequence: 2048, global_batch: 16, precision: bf16, zero: 1}
    placement: {strategy: packed, gpus_per_host: 8}
  - collective: {op: allreduce, size: 1GiB, ranks: 16, algorithm: ring}
    start: 1ms
  - traffic: {pattern: permutation, size: 2MB, ranks: 8}
  - one_sided: {size: 4096, neighbors: 2, ranks: 4}
faults:
  - {random_links: 25%, speed: 50%, at: 1ms, until: 2s}
design: {oversubscription: [1, 3], routing: [ecmp], max_cost: 2M, max_power: 1MW, max_slowdown: 1.5}
