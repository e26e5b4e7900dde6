dgx-a100:
  gpus: 8
  gpu: a100
  nics: 8
  nic_speed: 200G
  per_rack: 4
  source: The NICs and the hosts per rack are estimates.
dgx-h100:
  gpus: 8
  gpu: h100
  nics: 8
  nic_speed: 400G
  per_rack: 4
  source: NICs from the README of NVIDIA/dgxc-benchmarking@85380ff. Hosts per rack is an estimate.
dgx-h200:
  gpus: 8
  gpu: h200
  nics: 8
  nic_speed: 400G
  per_rack: 4
  source: The NICs and the hosts per rack are estimates, taken to equal the DGX H100's.
dgx-b200:
  gpus: 8
  gpu: b200
  nics: 8
  nic_speed: 400G
  per_rack: 2
  source: NICs from NVIDIA's DGX SuperPOD B200 reference architecture. Hosts per rack is an estimate.
dgx-b300:
  gpus: 8
  gpu: b300
  nics: 8
  nic_speed: 800G
  per_rack: 4
  source: NVIDIA's DGX SuperPOD B300 XDR reference architecture.
gb200-nvl72:
  gpus: 4
  gpu: gb200
  nics: 4
  nic_speed: 400G
  per_rack: 18
  nvlink_domain: rack
  source: A host is one compute tray. From NVIDIA's DGX SuperPOD GB200 reference architecture (72 GPUs a rack, 4 rails).
