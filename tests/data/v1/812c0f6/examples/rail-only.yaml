# A rail-only fabric: 32,768 GPUs whose rails are never joined.
#
# After Wang et al., "Rail-only" (arXiv:2307.12169), with NVLink domains of 256 GPUs. Each rail is a plane, and one switch
# of 128 ports holds it. Traffic between rails hops over NVLink. To see what that saves:
#
#   closim size rail-only --set fabric.planes=1 --set fabric.rails=8
name: rail-only
fabric:
  gpus: 32768
  host: {gpus: 256, nics: 256, nic_speed: 400G, per_rack: 1}   # a whole NVLink domain, which stands in for its racks
  switch: {ports: 128, port_speed: 400G}
  planes: 256
jobs:
  - name: pretrain
    training: {model: llama3-405b, tp: 8, pp: 16}
