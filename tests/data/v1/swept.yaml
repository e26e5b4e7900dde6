version: 1
fabric: {gpus: 64, switch: {ports: 16, port_speed: 400G}}
jobs:
  - traffic: {pattern: permutation, size: 1GB}
sweep:
  vary:
    fabric.oversubscription: [1, 3]
