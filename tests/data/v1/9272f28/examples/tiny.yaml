# 16 GPUs on two leaves and two spines, small enough to check by hand.
#
#     spine0   spine1         Each leaf has one cable to each spine.
#       |   \ /   |
#       |   / \   |
#     leaf0     leaf1         8 links down and 2 up: oversubscribed 4:1.
#    ||||||||  ||||||||
#   hosts 0-7  hosts 8-15     Each host has one GPU and one 400 Gb/s NIC, which is 50 GB/s.
#
# Bisection. Cutting between the leaves severs 2 cables: 800 Gb/s, where 8 hosts could send 3,200. That is 25%.
#
# The job. In an all-to-all of 1.6 GB, each GPU sends 100 MB to each of the 15 others.
#   A NIC carries 15 x 100 MB, which takes 30 ms. That is the time on an uncontended fabric.
#   A leaf's 8 GPUs send 8 x 8 x 100 MB to the other leaf over 2 uplinks, which takes 64 ms. So the job does.
#
# Try these, and work out each answer first:
#   closim run tiny --set fabric.levels.0.up=8            # no oversubscription: 30 ms
#   closim run tiny --set jobs.0.collective.op=allreduce  # a ring crosses each way once: 2 x 15/16 x 32 = 60 ms
#   closim run tiny --set network.routing=ecmp            # hashes split the flows unevenly: 64 ms or more
name: tiny
fabric:
  gpus: 16
  host: {gpus: 1, nics: 1, nic_speed: 400G}
  switch: {ports: 16, port_speed: 400G}
  levels:
    - {down: 8, up: 2}   # the leaves
    - {down: 2}          # the spines
network:
  transport: ideal       # no headers and no latency, so the arithmetic is exact
  routing: spray         # each flow spreads evenly over all its paths
jobs:
  - name: exchange
    collective: {op: alltoall, size: 1.6GB}
