# Llama 3 405B on 131,072 H100s in two sites, 100 km apart and joined at 4:1.
#
# It is llama3-405b-131k cut in two. Each replica stays in one site, and gradients are reduced within the sites first.
# The design is made up, after Meta's Prometheus, which joins its buildings with deep-buffer chassis at about 4.5:1.
name: two-sites
fabric:
  gpus: 131072
  host: dgx-h100
  switch: sn5600
  sites: {count: 2, distance_km: 100, oversubscription: 4, border_switch: jericho3-chassis}
network: {routing: spray}
jobs:
  - name: pretrain
    training: {model: llama3-405b, tp: 8, pp: 16, dp: 1024, virtual_stages: 2, sequence: 8192, global_batch: 16384}
