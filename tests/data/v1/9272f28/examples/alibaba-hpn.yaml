# One pod of Alibaba's HPN: 15,360 GPUs in two tiers and two planes.
#
# From "Alibaba HPN" (SIGCOMM 2024). Each NIC has two 200G ports, on different leaves in different planes. A segment is
# 128 hosts on 16 leaves. Its 8 spare hosts, and the 15:1 core between pods, are left out.
name: alibaba-hpn
fabric:
  gpus: 15360
  host: {base: dgx-h100, nic_speed: 200G, ports_per_nic: 2}
  switch: tomahawk5
  planes: 2
  levels:
    - {down: 128, up: 60, speed: 400G}
    - {down: 120}
jobs:
  - name: pretrain
    training: {model: gpt3-175b, tp: 8, pp: 8, sequence: 2048}
