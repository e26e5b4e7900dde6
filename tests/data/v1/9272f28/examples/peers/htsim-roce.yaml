# The set-up of htsim's RoCE program: line-rate senders, PFC alone, and one hashed path for each flow.
#
# For htsim's own traffic:  --set jobs.0.traffic.file=perm_128.cm
# For its larger fat trees: --set fabric.gpus=1024 --set fabric.switch.ports=16  (or 8192 and 32)
engine: packet
fabric:
  gpus: 128
  host: {gpus: 1, nics: 1, nic_speed: 400G}
  switch: {ports: 8, port_speed: 400G, latency: 0}
  link_latency: 1us
network:
  transport: roce
  routing: ecmp
  packet_payload: 4000
  packet_header: 64
  message_cost: 0
  packet: {flow_control: pfc, pause_above: 320000, resume_below: 240000, ack_every: 1}
jobs:
  - traffic: {pattern: permutation, size: 2MB}
