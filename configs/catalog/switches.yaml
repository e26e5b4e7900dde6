# DeepSeek measured 64-byte latency within a leaf and across leaves ("Insights into DeepSeek-V3", table 5). Two
# more switches and cables add 0.9 us on InfiniBand and 2.0 us on RoCE. Less 125 ns a cable, that leaves about
# 330 ns and 875 ns a switch.
qm8700:
  ports: 40
  port_speed: 200G
  protocol: infiniband
  latency: 130ns
  source: Ports from reseller pages for the MQM8790. Latency is an estimate.
qm9700:
  ports: 64
  port_speed: 400G
  protocol: infiniband
  latency: 330ns
  source: Ports and latency from yobitel.com/knowledge-base/nvidia-quantum-2; the latency agrees with DeepSeek's measurements.
q3400:
  ports: 144
  port_speed: 800G
  protocol: infiniband
  latency: 330ns
  source: Ports from netbox-community/devicetype-library. Latency is an estimate.
sn5600:
  ports: 64
  port_speed: 800G
  protocol: ethernet
  latency: 875ns
  source: Ports from netbox-community/devicetype-library. Latency is an estimate from DeepSeek's RoCE measurements.
tomahawk4:
  ports: 64
  port_speed: 400G
  protocol: ethernet
  latency: 875ns
  source: Ports from the MegaScale paper (arXiv:2402.15627, 3.6). Latency is an estimate from DeepSeek's RoCE measurements.
tomahawk5:
  ports: 64
  port_speed: 800G
  protocol: ethernet
  latency: 875ns
  source: Ports from TechInsights, "Tomahawk 5 Switches At 51.2Tbps". Latency is an estimate from DeepSeek's RoCE measurements.
