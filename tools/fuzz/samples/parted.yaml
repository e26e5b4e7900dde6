version: v1
mig-configs:
  mixed:
    - {device-filter: ["0x233010DE"], devices: [0, 2], mig-enabled: true, mig-devices: {"1g.10gb": 2, "3g.40gb": 1}}
    - {devices: [1], mig-enabled: false}
