dgx-a100:
  gpus: 8
  gpu: a100
  nics: 8
  nic_speed: 200G
  nic: connectx-6
  per_rack: 4
  power_w: 6500
  units: 6
  source: The NICs and the hosts per rack are estimates. Power from a guide at flashgenius.net; the height is an estimate.
dgx-h100:
  gpus: 8
  gpu: h100
  nics: 8
  nic_speed: 400G
  nic: connectx-7
  per_rack: 4
  power_w: 10200
  units: 8
  source: NICs from the README of NVIDIA/dgxc-benchmarking@85380ff. Hosts per rack is an estimate. Power from a guide at flashgenius.net; the height is an estimate.
dgx-h200:
  gpus: 8
  gpu: h200
  nics: 8
  nic_speed: 400G
  nic: connectx-7
  per_rack: 4
  power_w: 10200
  units: 8
  source: The NICs and the hosts per rack are estimates, taken to equal the DGX H100's. Power and height are estimates.
dgx-b200:
  gpus: 8
  gpu: b200
  nics: 8
  nic_speed: 400G
  nic: connectx-7
  per_rack: 2
  power_w: 14300
  units: 10
  source: NICs from NVIDIA's DGX SuperPOD B200 reference architecture. Hosts per rack is an estimate. Power from a guide at flashgenius.net; the height is an estimate.
dgx-b300:
  gpus: 8
  gpu: b300
  nics: 8
  nic_speed: 800G
  nic: connectx-8
  per_rack: 4
  power_w: 14000
  units: 10
  source: NVIDIA's DGX SuperPOD B300 XDR reference architecture. The height is an estimate.
gb200-nvl72:
  gpus: 4
  gpu: gb200
  nics: 4
  nic_speed: 400G
  nic: connectx-7
  per_rack: 18
  nvlink_domain: rack
  power_w: 7000
  units: 2
  source: A host is one compute tray. From NVIDIA's DGX SuperPOD GB200 reference architecture (72 GPUs a rack, 4 rails). Power and height are estimates, with a share of the rack's NVLink switches.
gb300-nvl72:
  gpus: 4
  gpu: gb300
  nics: 4
  nic_speed: 800G
  nic: connectx-8
  per_rack: 18
  nvlink_domain: rack
  power_w: 7890
  units: 2
  source: A host is one compute tray. From NVIDIA's NVL72 AI Factory reference architecture (18 trays, a ConnectX-8 for each GPU, up to 142 kW a rack, here shared among the trays). The height is an estimate, with a share of the rack's NVLink switches.
vera-rubin-nvl72:
  gpus: 4
  gpu: rubin
  nics: 4
  nic_speed: 800G
  ports_per_nic: 2
  nic: connectx-9
  per_rack: 18
  nvlink_domain: rack
  power_w: 9500
  units: 2
  source: A host is one compute tray. Each GPU has 1.6 Tb/s in two 800G cages (SemiAnalysis on Vera Rubin, 2026), and Meta plans on over 170 kW a rack (engineering.fb.com, "Inside Prometheus"). The trays and the height are estimates, taken to equal the GB300's.
mi300x-8:
  gpus: 8
  gpu: mi300x
  nics: 8
  nic_speed: 400G
  nic: connectx-7
  scale_up: mesh
  per_rack: 4
  power_w: 10000
  units: 8
  source: Eight GPUs with a link between each two, from stas00/ml-engineering@744d01e. The NICs, power, height and hosts per rack are estimates.
mi355x-8:
  gpus: 8
  gpu: mi355x
  nics: 8
  nic_speed: 400G
  nic: pollara-400
  scale_up: mesh
  per_rack: 4
  power_w: 15000
  units: 8
  source: Eight GPUs with a link between each two, from stas00/ml-engineering@744d01e. The NICs, power, height and hosts per rack are estimates.
