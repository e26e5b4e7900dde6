# Each rank needs a block from its next 15: one-sided gets, beside broadcasts in subgroups and multicast.
#
# The three jobs have 64 hosts each, on leaves of 8 hosts that are oversubscribed 4:1. Compare their reports:
#   - NICs receive the same bytes in all three, 15 blocks each. No method changes that, so none beats 15 blocks over the
#     NIC's rate, which is 5 ms here.
#   - With gets, a block crosses the spines once for each rank that wants it, and the uplinks are the bottleneck.
#   - A pipelined broadcast brings it into each leaf once, which cuts the time and the bytes on the wire.
#   - With multicast a NIC also sends its block only once, and only the receiving NICs are full.
#
# With no oversubscription, gets are as fast as any:  closim run one-sided --set fabric.levels.0.up=8
name: one-sided
fabric:
  hosts: 192
  host: {gpus: 1, nics: 1, nic_speed: 400G}
  switch: qm9700
  levels: [{down: 8, up: 2}, {down: 24}]
jobs:
  - name: gets
    one_sided: {op: get, size: 16MiB, neighbors: 15}
  - name: broadcasts
    one_sided: {op: get, size: 16MiB, neighbors: 15, method: ring}
  - name: multicast
    one_sided: {op: get, size: 16MiB, neighbors: 15, method: multicast}
