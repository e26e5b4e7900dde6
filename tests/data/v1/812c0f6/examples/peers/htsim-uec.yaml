# The set-up of the Ultra Ethernet Consortium's simulator, uet-htsim: NSCC, queues that trim, and blind spraying.
#
# Windows, queues and marking follow from the fabric's round trip, as they do there.
# Change the traffic and the size as for htsim-roce.
engine: packet
fabric:
  gpus: 128
  host: {gpus: 1, nics: 1, nic_speed: 400G}
  switch: {ports: 8, port_speed: 400G, latency: 0}
  link_latency: 1us
network:
  transport: ultra_ethernet
  packet_payload: 4000
  packet_header: 64
  message_cost: 0
  packet: {congestion_control: nscc, trimming: true, path_choice: oblivious, ack_every: 5}
jobs:
  - traffic: {pattern: permutation, size: 2MB}
