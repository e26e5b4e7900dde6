# One training job, to compare TCP with RDMA.
#
# Run it as it is for RoCE with jumbo frames, and then with:
#
#   1 Gb/s Ethernet   --set network.transport=tcp --set network.mtu=1500 --set fabric.host.nic_speed=1G
#   TCP, MTU 1500     --set network.transport=tcp --set network.mtu=1500
#   TCP, MTU 9000     --set network.transport=tcp
#   RoCE, MTU 1500    --set network.mtu=1500
#   Ultra Ethernet    --set network.transport=ultra_ethernet
#   InfiniBand        --set fabric.switch=qm9700
#
# One TCP stream is held to what one core can move. Add --set network.queue_pairs=8 to spend more cores.
fabric:
  gpus: 32
  host: {gpus: 8, nics: 2, nic_speed: 100G}
  switch: {ports: 32, port_speed: 100G}
jobs:
  - training: {model: llama3-8b, tp: 2, global_batch: 32}
