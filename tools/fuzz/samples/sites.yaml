fabric:
  switch: {ports: 8, port_speed: 800G, max_links: 12, lane_speed: 100G, optics: lpo}
  planes: 2
  host: {gpus: 2, nics: 1, ports_per_nic: 2, nic_speed: 200G, scale_up: mesh}
  sites:
    - {hosts: 4, distance_km: 20, oversubscription: 2}
    - {racks: 1, host: {gpus: 4, nics: 2, nic_speed: 400G, nvlink_domain: rack, per_rack: 2}, tiers: 2}
    - {gpus: 4, levels: [{down: 4}], border_switch: sn6810}
network: {routing: spray}
jobs:
  - training: {model: {layers: 2, hidden: 256, heads: 4, vocab: 1000}, tp: 2, dp: 6, sequence: 256}
  - collective: {op: allreduce, size: 1MB, algorithm: by_site}
    placement: {site: 2}
faults: [{switch: site0/plane1/leaf0, speed: 50%}]
