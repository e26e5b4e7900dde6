# The set-up of the DCQCN example of inet-tub/ns3-datacenter: 100G links, PFC, and the HPCC simulator's DCQCN.
#
# It has four leaves of eight hosts under one spine. For eight spines:
#   --set fabric.levels.0.up=8
engine: packet
fabric:
  hosts: 32
  host: {gpus: 1, nics: 1, nic_speed: 100G}
  switch: {ports: 32, port_speed: 100G, latency: 0}
  levels: [{down: 8, up: 1}, {down: 4}]
  link_latency: 1us
network:
  transport: roce
  routing: ecmp
  packet_payload: 1000
  packet_header: 48
  message_cost: 0
  packet: {congestion_control: dcqcn, buffer: 32MiB, ack_every: 1}
jobs:
  - traffic: {pattern: shift, distance: 8, size: 20MB}
