# 131,072 GB300s in two tiers of eight planes, sprayed as OpenAI's and Microsoft's MRC fabrics are.
#
# From arXiv:2605.04333: each 800G NIC is 8 ports of 100G, one in each plane, and a 51.2T switch is 512 such ports. The
# GPU and the job are made up. MRC has no PFC and its own congestion control, which closim's roce does not model;
# its nearest kin here is --set network.transport=ultra_ethernet.
# To see that a dead leaf costs its hosts an eighth of their bandwidth, and no more:
#   closim run mrc-131k --set 'faults=[{switch: plane0/leaf0}]'
name: mrc-131k
fabric:
  gpus: 131072
  host: {base: gb300-nvl72, nic_speed: 100G, ports_per_nic: 8}
  switch: tomahawk5
  planes: 8
  rails: 1
network: {routing: spray}
jobs:
  - name: pretrain
    training: {model: llama3-405b, tp: 8, pp: 16, dp: 1024, virtual_stages: 2, sequence: 8192, global_batch: 16384}
