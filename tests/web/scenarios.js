// Scenarios that several tests and the benchmark use.

export const training = `# Scattered, so that the fabric matters.
fabric:
  gpus: 1024
  host: dgx-h100
  switch: tomahawk4
  oversubscription: 3 # at the leaves
jobs:
  - name: pretrain
    training: {model: llama3-70b, tp: 8, pp: 4, global_batch: 512}
    placement: random
`;

/** With PFC alone, the incast's queue stops other links. */
export const incast = `engine: packet
fabric: {gpus: 32, host: {gpus: 1, nics: 1, nic_speed: 400G}, switch: {ports: 8, port_speed: 400G}}
network: {packet: {congestion_control: none}}
jobs:
  - traffic: {pattern: incast, size: 2MB}
`;

/** The 131,072-GPU fabric with a job that is quick to simulate. */
export const large = `fabric: {gpus: 131072, host: dgx-h100, switch: sn5600}
jobs:
  - training: {model: llama3-405b, tp: 8, pp: 16, dp: 64, global_batch: 1024}
`;

export const markup = "</script><img src=x onerror=alert(1)><!--";

/** Two days of a small cloud, on a fabric that is too thin for it. */
export const cloud = `fabric: {gpus: 256, host: dgx-h100, switch: {ports: 16, port_speed: 400G}, oversubscription: 7}
network: {sharing: max_min}
tenants:
  duration: 2d
  samples: 4
  scheduler: random
  mix:
    - {gpus: 64, lasts: 3h, collective: {op: alltoall, size: 64MB}}
    - {gpus: 16, lasts: 1h, collective: {op: allreduce, size: 64MB}}
`;
