# Many small tenants on MIG slices, beside a training job on whole GPUs.
#
#   closim mig mig-tenants
#   closim run mig-tenants --set jobs.1.traffic.load=0.01   # quiet tenants
name: mig-tenants
fabric:
  hosts: 32
  switch: tomahawk4
  rails: 1
  oversubscription: 3
mig:
  - {gpus: 4-7, slices: {1g.10gb: 4, 3g.40gb: 1}}
jobs:
  - name: pretrain
    training: {model: llama3-8b, tp: 2, pp: 4, sequence: 2048}
  - name: tenants
    traffic: {pattern: poisson, size: 100MB, load: 0.05, flows_per_rank: 8}
    placement: {slice: 1g.10gb}
