# Measured ratios in which the fabric decides the result. Nothing in closim is fitted to them.
#
# Each entry gives one scenario and two lists of settings. Its ratio is the rate of the measured jobs with `test` over
# their rate with `baseline`. The measured jobs are `copies` of the first one (default 1), and their rate is the mean of
# 1 / time. `measured` is the source's figure, or the two ends of its range.
#
# No source gives its whole set-up. One rule fills the gaps: the fabric has two tiers at 1:1, hosts are taken in random
# order, NCCL runs with its defaults, and a routing that places flows or packets without collisions is `adaptive`.
# `assumed` says what else had to be chosen.
- source: NVIDIA Spectrum-X, arXiv:2605.21187
  name: All-to-all, ECMP over adaptive routing
  measured: [0.87]
  assumed: 16 hosts of 8 GPUs, as in the paper's other jobs, out of 128 on rails of 32 uplinks
  scenario:
    fabric: {hosts: 128, host: dgx-h100, switch: sn5600, levels: [{down: 32, up: 32}, {down: 32}]}
    jobs: [{collective: {op: alltoall, size: 1GiB, ranks: 128}, placement: random}]
  test: [network.routing=ecmp]
  baseline: [network.routing=adaptive]

- source: NVIDIA Spectrum-X, arXiv:2605.21187
  name: All-to-all on 16 hosts under ECMP, beside a load on 48 hosts over alone
  measured: [0.25]   # at most 10.9 of at most 43 GB/s
  assumed: The load is a longer all-to-all; one rail, with 16 uplinks
  scenario:
    fabric:
      hosts: 64
      host: &one_gpu {gpus: 1, nics: 1, nic_speed: 400G}
      switch: sn5600
      levels: &four_leaves [{down: 16, up: 16}, {down: 4}]
    jobs: [{collective: {op: alltoall, size: 1GiB, ranks: 16}, placement: random}]
  test: ["jobs.1={collective: {op: alltoall, size: 8GiB, ranks: 48}, placement: random}"]
  baseline: []

- source: OpenAI and Microsoft MRC, arXiv:2605.04333
  name: Ring all-reduce on 64 ranks, ECMP with one queue pair over spraying
  measured: [0.5]
  assumed: One rank on each host; 400G links; 16 uplinks; one queue pair for each of NCCL's channels
  scenario:
    fabric: {hosts: 64, host: *one_gpu, switch: sn5600, levels: *four_leaves}
    jobs: [{collective: {op: allreduce, algorithm: ring, size: 4GiB}, placement: random}]
  test: [network.routing=ecmp]
  baseline: [network.routing=spray]

- source: Meta, SIGCOMM 2024, 4.2.2
  name: All-reduce under ECMP, 16 queue pairs over one
  measured: [1.4]   # "up to"
  assumed: The 128 GPUs and 16 uplinks of section 4.4.2; a ring
  scenario: &meta
    fabric: {hosts: 16, host: dgx-h100, switch: tomahawk4, rails: 1, levels: [{down: 16, up: 16}, {down: 8}]}
    jobs: [{collective: {op: allreduce, algorithm: ring, size: 4GiB}, placement: random}]
  test: [network.queue_pairs=16]
  baseline: []

- source: Meta, SIGCOMM 2024, 4.4.2
  name: All-reduce on 128 GPUs, planned paths over ECMP
  measured: [1.05, 1.10]
  assumed: 16 queue pairs, Meta's setting for all-reduce; a ring
  scenario: *meta
  test: [network.routing=adaptive]
  baseline: [network.queue_pairs=16]

- source: Meta, SIGCOMM 2024, 4.4.2
  name: All-to-all on 128 GPUs, planned paths over ECMP
  measured: [1.05, 1.10]
  assumed: 4 queue pairs, Meta's setting for all-to-all
  scenario: *meta
  test: ["jobs.0.collective={op: alltoall, size: 1GiB}", network.routing=adaptive]
  baseline: ["jobs.0.collective={op: alltoall, size: 1GiB}", network.queue_pairs=4]

- source: Alibaba HPN, SIGCOMM 2024, 9.2
  name: All-reduce on 448 GPUs, in one segment over four segments with ECMP
  measured: [1.593]   # "up to"
  assumed: &segments A segment of the older fabric is two leaves; its two planes stand for leaves that share spines
  scenario:
    fabric: &alibaba
      hosts: 56
      host: {base: dgx-h100, gpu: h800, nic_speed: 200G, ports_per_nic: 2}
      switch: tomahawk5
      planes: 2
      rails: 1
      levels: [{down: 128, up: 64, speed: 400G}, {down: 4}]
    jobs: [{collective: {op: allreduce, size: 4GiB, ranks: 448}, placement: random}]
  test: &one_segment [fabric.rails=8, fabric.levels.1.down=8]
  baseline: []

- source: Alibaba HPN, SIGCOMM 2024, 9.2
  name: The same with eight all-reduces, each among the GPUs of one index
  measured: [2.582]   # "up to"
  assumed: *segments
  copies: 8
  scenario:
    fabric: *alibaba
    jobs: [{collective: {op: allreduce, size: 4GiB, ranks: 56}, placement: {strategy: random, gpus_per_host: 1}}]
  test: *one_segment
  baseline: []

# Tensor parallelism of t leaves t groups, each with 8 / t GPUs of every host. The measured rates fit 8 hosts.
- source: DeepSeek, ISCA 2025, figure 8
  name: All-gathers at TP 8, ECMP over adaptive routing
  measured: [0.79]
  assumed: &deepseek_bed 8 hosts, two under each leaf; 16 uplinks
  copies: 8
  scenario:
    fabric: &deepseek
      hosts: 8
      host: {base: dgx-h100, gpu: h800}
      switch: tomahawk4
      rails: 1
      levels: [{down: 16, up: 16}, {down: 4}]
    jobs: [{collective: {op: allgather, size: 4GiB, ranks: 8}, placement: {strategy: random, gpus_per_host: 1}}]
  test: [network.routing=ecmp]
  baseline: [network.routing=adaptive]

- source: DeepSeek, ISCA 2025, figure 8
  name: The same at TP 4
  measured: [0.81]
  assumed: *deepseek_bed
  copies: 4
  scenario:
    fabric: *deepseek
    jobs: [{collective: {op: allgather, size: 4GiB, ranks: 16}, placement: {strategy: random, gpus_per_host: 2}}]
  test: [network.routing=ecmp]
  baseline: [network.routing=adaptive]

- source: DeepSeek, ISCA 2025, figure 8
  name: The same at TP 2
  measured: [0.51]
  assumed: *deepseek_bed
  copies: 2
  scenario:
    fabric: *deepseek
    jobs: [{collective: {op: allgather, size: 4GiB, ranks: 32}, placement: {strategy: random, gpus_per_host: 4}}]
  test: [network.routing=ecmp]
  baseline: [network.routing=adaptive]

- source: Geoffray and Hoefler, Hot Interconnects 2008
  name: Random pairs of 512 hosts on static routes, over the same pairs on one switch
  measured: [0.38]
  assumed: InfiniBand's credits, on the packet engine, stand for Myrinet's wormhole switching; `ftree` routes
  copies: 256
  scenario:
    engine: packet
    fabric:
      hosts: 512
      host: {gpus: 1, nics: 1, nic_speed: 10G}
      switch: {ports: 32, port_speed: 10G, protocol: infiniband}
    jobs: [{collective: {op: sendrecv, protocol: none, size: 1MB, ranks: 2}, placement: random}]
  test: []
  baseline: [fabric.switch.ports=512, network.routing=ecmp]

- source: NVIDIA/cluster-readiness-engine, pull request 287
  name: All-reduce on NVL72 racks with 4 queue pairs, adaptive routing over ECMP
  measured: [1.7]
  assumed: 4 racks, each with a leaf of 18 uplinks for each rail; GB200s stand for GB300s
  scenario:
    fabric:
      racks: 4
      host: {base: gb200-nvl72, nic_speed: 800G}
      switch: sn5600
      levels: [{down: 18, up: 18}, {down: 16}]
    network: {queue_pairs: 4}
    jobs: [{collective: {op: allreduce, size: 16GiB}, placement: random}]
  test: [network.routing=adaptive]
  baseline: [network.routing=ecmp]

# HLC-Lab/CRAB at 46b21b8. Victims and aggressors have as many nodes each, and one rank on each.
- source: &leonardo Leonardo, arXiv:2604.11432
  name: All-gather on 8 nodes, beside an incast over alone
  measured: [0.65]
  assumed: &one_group One group of 18 leaves, with 200G from each node; lanes of 128 KiB; no congestion control
  scenario: &group
    fabric: {hosts: 180, host: {gpus: 1, nics: 1, nic_speed: 200G}, levels: [{down: 10, up: 18}, {down: 18}]}
    network: {transport: infiniband, routing: adaptive}
    jobs: [{collective: {op: allgather, algorithm: ring, size: 16MiB}, placement: random}]
  test:
    - jobs.0.collective.ranks=8
    - "jobs.1={traffic: {pattern: incast, size: 2MiB, ranks: 8, repeat: true, rounds: true}, placement: random}"
  baseline: [jobs.0.collective.ranks=8]
- source: *leonardo
  name: All-gather on 8 nodes, beside an all-to-all over alone
  measured: [0.97]
  assumed: *one_group
  scenario: *group
  test:
    - jobs.0.collective.ranks=8
    - "jobs.1={collective: {op: alltoall, size: 256MiB, ranks: 8}, placement: random}"
  baseline: [jobs.0.collective.ranks=8]
- source: *leonardo
  name: All-gather on 16 nodes, beside an incast over alone
  measured: [0.46]
  assumed: *one_group
  scenario: *group
  test:
    - jobs.0.collective.ranks=16
    - "jobs.1={traffic: {pattern: incast, size: 2MiB, ranks: 16, repeat: true, rounds: true}, placement: random}"
  baseline: [jobs.0.collective.ranks=16]
- source: *leonardo
  name: All-gather on 16 nodes, beside an all-to-all over alone
  measured: [1.04]
  assumed: *one_group
  scenario: *group
  test:
    - jobs.0.collective.ranks=16
    - "jobs.1={collective: {op: alltoall, size: 256MiB, ranks: 16}, placement: random}"
  baseline: [jobs.0.collective.ranks=16]
- source: *leonardo
  name: All-gather on 32 nodes, beside an incast over alone
  measured: [0.26]
  assumed: *one_group
  scenario: *group
  test:
    - jobs.0.collective.ranks=32
    - "jobs.1={traffic: {pattern: incast, size: 2MiB, ranks: 32, repeat: true, rounds: true}, placement: random}"
  baseline: [jobs.0.collective.ranks=32]
- source: *leonardo
  name: All-gather on 32 nodes, beside an all-to-all over alone
  measured: [0.87]
  assumed: *one_group
  scenario: *group
  test:
    - jobs.0.collective.ranks=32
    - "jobs.1={collective: {op: alltoall, size: 256MiB, ranks: 32}, placement: random}"
  baseline: [jobs.0.collective.ranks=32]
