# Test beds whose set-ups are known nearly in full. Nothing in closim is fitted to them. The entries are as in
# contention.yaml, and `by_mean` marks one whose source gives a mean over its trials. Messages are shorter than the
# sources', so that the packet engine can run each row with nine seeds.
#
# MCCS: phoenix-dataplane/mCCS at 86a25c7. A ratio of several jobs is their bus bandwidth over that of one job on a
# good ring, which is 5.65 GB/s with one GPU on each host and 10.5 with two.
- source: &mccs MCCS, SIGCOMM 2024
  name: All-reduce on 4 GPUs, a ring that crosses the spines at each hop over one that crosses twice
  measured: [0.64]
  by_mean: true
  assumed: &halves Each GPU has 50G of its host's NIC
  scenario: &one_gpu_each
    fabric: &bad_ring {topology: graph, file: mccs_bad_ring.csv, host: {gpus: 2, nics: 2, nic_speed: 50G}}
    network: {transport: roce, channels: 2}
    jobs: [{collective: {op: allreduce, algorithm: ring, size: 32MiB, ranks: 4}, placement: {gpus_per_host: 1}}]
  test: []
  baseline: [&good_ring "fabric={hosts: 4, host: {gpus: 2, nics: 2, nic_speed: 50G}, rails: 1, levels: [{down: 4, up: 2}, {down: 2}]}"]
- source: *mccs
  name: The same for an all-gather
  measured: [0.64]
  by_mean: true
  assumed: *halves
  scenario: *one_gpu_each
  test: [jobs.0.collective.op=allgather]
  baseline: [*good_ring, jobs.0.collective.op=allgather]
- source: *mccs
  name: All-reduce on 8 GPUs, hashed over pinned to the spines
  measured: [0.68]
  by_mean: true
  assumed: &pinned Spraying stands for pinning
  scenario: &two_gpus_each
    fabric: *bad_ring
    network: {transport: roce, channels: 1}
    jobs: [{collective: {op: allreduce, algorithm: ring, size: 32MiB}}]
  test: [*good_ring]
  baseline: [*good_ring, network.routing=spray]
- source: *mccs
  name: All-gather on 8 GPUs, hashed over pinned
  measured: [0.70]
  by_mean: true
  assumed: *pinned
  scenario: *two_gpus_each
  test: [*good_ring, jobs.0.collective.op=allgather]
  baseline: [*good_ring, jobs.0.collective.op=allgather, network.routing=spray]
- source: *mccs
  name: All-reduce on 8 GPUs, the bad ring hashed over the good one pinned
  measured: [0.38]
  by_mean: true
  assumed: *pinned
  scenario: *two_gpus_each
  test: []
  baseline: [*good_ring, network.routing=spray]
- source: *mccs
  name: All-gather on 8 GPUs, likewise
  measured: [0.39]
  by_mean: true
  assumed: *pinned
  scenario: *two_gpus_each
  test: [jobs.0.collective.op=allgather]
  baseline: [*good_ring, jobs.0.collective.op=allgather, network.routing=spray]
- source: *mccs
  name: Two all-reduces, each on two whole hosts
  measured: [0.41]
  by_mean: true
  assumed: *halves
  scenario: *two_gpus_each
  test:
    - *good_ring
    - "jobs.0.placement={hosts: [host0, host2]}"
    - jobs.0.collective.ranks=4
    - "jobs.1={collective: {op: allreduce, algorithm: ring, size: 64MiB, ranks: 4}, placement: {hosts: [host1, host3]}}"
  baseline: [*good_ring, "jobs.0.placement={hosts: [host0, host2]}", jobs.0.collective.ranks=4, network.routing=spray]
- source: *mccs
  name: A good ring beside two jobs of two GPUs
  measured: [0.53]
  by_mean: true
  assumed: *halves
  scenario: *one_gpu_each
  test:
    - *good_ring
    - "jobs.0.placement={gpus_per_host: 1, hosts: 'host[0-3]'}"
    - "jobs.1={collective: {op: allreduce, algorithm: ring, size: 96MiB, ranks: 2}, placement: {gpus_per_host: 1, hosts: [host0, host2]}}"
    - "jobs.2={collective: {op: allreduce, algorithm: ring, size: 96MiB, ranks: 2}, placement: {gpus_per_host: 1, hosts: [host1, host3]}}"
  baseline: [*good_ring, network.routing=spray]
- source: *mccs
  name: A bad ring beside the same two
  measured: [0.40]
  by_mean: true
  assumed: *halves
  scenario: *one_gpu_each
  test:
    - "jobs.0.placement={gpus_per_host: 1, hosts: 'host[0-3]'}"
    - "jobs.1={collective: {op: allreduce, algorithm: ring, size: 96MiB, ranks: 2}, placement: {gpus_per_host: 1, hosts: [host0, host1]}}"
    - "jobs.2={collective: {op: allreduce, algorithm: ring, size: 96MiB, ranks: 2}, placement: {gpus_per_host: 1, hosts: [host2, host3]}}"
  baseline: [*good_ring, network.routing=spray]
- source: *mccs
  name: A good ring beside another
  measured: [0.70]
  by_mean: true
  assumed: *halves
  scenario: *one_gpu_each
  test: [*good_ring, &second_ring "jobs.1={collective: {op: allreduce, algorithm: ring, size: 64MiB, ranks: 4}, placement: {gpus_per_host: 1}}"]
  baseline: [*good_ring, network.routing=spray]
- source: *mccs
  name: A bad ring beside another
  measured: [0.36]
  by_mean: true
  assumed: *halves
  scenario: *one_gpu_each
  test: [*second_ring]
  baseline: [*good_ring, network.routing=spray]

# Zhu et al., Congestion Control for Large-Scale RDMA Deployments. A flow alone gets 39.2 Gb/s.
- source: &dcqcn DCQCN, SIGCOMM 2015
  name: The victim of four senders under PFC, over alone
  measured: [0.255]
  assumed: &buffer A shared buffer of 12 MB
  scenario: &dcqcn_bed
    fabric: {topology: graph, file: dcqcn_bed.csv, host: {gpus: 1, nics: 1, nic_speed: 40G}}
    network: {transport: roce, packet: {buffer: 12MB}}
    jobs: [{traffic: {pattern: incast, size: 50MB, ranks: 2}, placement: {hosts: [host5, host19]}}]
  test: [&four "jobs.1={traffic: {pattern: incast, size: 2GB, ranks: 5, repeat: true}, placement: {hosts: [host0, 'host[15-18]']}}"]
  baseline: []
- source: *dcqcn
  name: The victim of six senders under PFC
  measured: [0.115]
  assumed: *buffer
  scenario: *dcqcn_bed
  test: [&six "jobs.1={traffic: {pattern: incast, size: 2GB, ranks: 7, repeat: true}, placement: {hosts: [host0, host10, host11, 'host[15-18]']}}"]
  baseline: []
- source: *dcqcn
  name: The victim under DCQCN, with six senders over four
  measured: [1.0]
  assumed: *buffer
  scenario: *dcqcn_bed
  test: [*six, &paper network.packet.congestion_control=dcqcn-paper]
  baseline: [*four, *paper]
- source: *dcqcn
  name: The near one of four senders under DCQCN, over alone
  measured: [0.25]
  assumed: The others are in three racks
  scenario:
    fabric: {topology: graph, file: dcqcn_bed.csv, host: {gpus: 1, nics: 1, nic_speed: 40G}}
    network: {transport: roce, packet: {buffer: 12MB, congestion_control: dcqcn-paper}}
    jobs: [{traffic: {pattern: incast, size: 50MB, ranks: 2}, placement: {hosts: [host0, host1]}}]
  test: [jobs.0.traffic.ranks=5, "jobs.0.placement.hosts=[host0, host1, host5, host10, host15]"]
  baseline: []
- source: *dcqcn
  name: Nineteen senders to one under DCQCN, each over one alone
  measured: [0.0513, 0.0526]
  assumed: Over 39 of 40 Gb/s in all
  scenario:
    fabric: {hosts: 20, host: {gpus: 1, nics: 1, nic_speed: 40G}}
    network: {transport: roce, packet: {buffer: 12MB, congestion_control: dcqcn-paper}}
    jobs: [{traffic: {pattern: incast, size: 20MB}}]
  test: []
  baseline: [jobs.0.traffic.ranks=2]

# arXiv:2605.04333, cluster D, from a translation. A flow alone gets 390 Gb/s.
- source: &mrc MRC, arXiv:2605.04333
  name: The victim of a 7-to-1 incast under PFC, over alone
  measured: [0.077, 0.256]
  assumed: &racks The senders fill two racks, with the victim's source
  scenario: &cluster_d
    fabric: {hosts: 16, host: {gpus: 1, nics: 1, nic_speed: 400G}, switch: tomahawk5, levels: [{down: 4, up: 4}, {down: 4}]}
    network: {transport: roce}
    jobs: [{traffic: {pattern: incast, size: 200MB, ranks: 2}, placement: {hosts: [host1, host11]}}]
  test: [&seven "jobs.1={traffic: {pattern: incast, size: 4GB, ranks: 8, repeat: true}, placement: {hosts: [host0, 'host[4-10]']}}"]
  baseline: []
- source: *mrc
  name: The same victim under DCQCN
  measured: [0.75]
  assumed: *racks
  scenario: *cluster_d
  test: [*seven, network.packet.congestion_control=dcqcn]
  baseline: []
- source: *mrc
  name: The same victim under spraying
  measured: [1.0]
  assumed: Ultra Ethernet stands for MRC
  scenario: *cluster_d
  test: [*seven, network.transport=ultra_ethernet]
  baseline: [network.transport=ultra_ethernet]

- source: Guo et al., SIGCOMM 2016
  name: 3,072 connections between two pods, over the links' capacity
  measured: [0.60]
  assumed: An ideal hash; the slowest host's rate stands for the mean
  scenario:
    fabric: {hosts: 384, host: {gpus: 1, nics: 1, nic_speed: 40G}, levels: [{down: 8, up: 4}, {down: 24, up: 16}, {down: 2}]}
    network: {transport: roce, queue_pairs: 8, packet: {buffer: 12MB}}
    jobs: [{traffic: {pattern: shift, size: 4MB}}]
  test: []
  baseline: [network.routing=spray]
