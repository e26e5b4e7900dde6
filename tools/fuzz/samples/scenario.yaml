version: 1
name: sample
seed: 2
fabric:
  gpus: 64
  host: {base: dgx-h100, nic_speed: 400G}
  switch: {ports: 16, port_speed: 400G}
  oversubscription: "3:1"
  rails: 2
network: {transport: roce, routing: ecmp, queue_pairs: 2}
mig: [{hosts: 7, gpus: 4-7, slices: {1g.10gb: 4, 3g.40gb: 1}}]
jobs:
  - training: {model: {layers: 4, hidden: 512, heads: 8, vocab: 1000}, tp: 2, pp: 2, dp: 4, sequence: 256}
  - &small {collective: {op: allreduce, size: 1MiB, ranks: 8}, start: 1.5us}
  - {<<: *small, placement: random}
  - traffic: {pattern: poisson, size: 2MB, ranks: 4}
  - one_sided: {size: 4096, neighbors: 2, ranks: 4}
faults: [{random_links: 5%, speed: 0.5, at: 1ms, until: 2ms}]
sweep: {vary: {fabric.oversubscription: 1..3}}
design: {max_cost: 2.5M, max_power: 20kW}
