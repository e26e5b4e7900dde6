# DeepSeek's multi-plane fat tree: 16,384 endpoints in eight planes of two tiers.
#
# From "Insights into DeepSeek-V3", table 3, which counts 768 switches and 16,384 links between them. Each of a host's
# NICs is in a plane of its own, and traffic between planes hops over NVLink first.
name: deepseek-multiplane
fabric:
  gpus: 16384
  host: {base: dgx-h100, gpu: h800}
  switch: qm9700
  planes: 8
jobs:
  - name: exchange
    collective: {op: alltoall, size: 1GiB, group: 64}
