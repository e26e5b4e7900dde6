# RoCE in the set-up of htsim-uec: blind spraying, a fixed window, and queues that drop.
#
# Run an incast on both to see what trimming and NSCC are worth. Change the traffic and the size as for htsim-roce.
engine: packet
fabric:
  gpus: 128
  host: {gpus: 1, nics: 1, nic_speed: 400G}
  switch: {ports: 8, port_speed: 400G, latency: 0}
  link_latency: 1us
network:
  transport: roce
  routing: spray
  packet_payload: 4000
  packet_header: 64
  message_cost: 0
  window: 937152
  packet: {flow_control: none, queue_limit: 625856, recovery: selective, timeout: 100us, ack_every: 5}
jobs:
  - traffic: {pattern: permutation, size: 2MB}
