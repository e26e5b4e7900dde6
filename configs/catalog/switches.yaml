# DeepSeek measured 64-byte latency within a leaf and across leaves ("Insights into DeepSeek-V3", table 5). Two
# more switches and cables add 0.9 us on InfiniBand and 2.0 us on RoCE. Less 125 ns a cable, that leaves about
# 330 ns and 875 ns a switch.
qm8700:
  ports: 40
  port_speed: 200G
  protocol: infiniband
  latency: 130ns
  price_usd: 15000
  power_w: 253
  units: 1
  source: Ports from reseller pages for the MQM8790. Latency is an estimate. Price and power are estimates.
qm9700:
  ports: 64
  port_speed: 400G
  protocol: infiniband
  latency: 330ns
  price_usd: 36000
  power_w: 747
  units: 1
  source: Ports and latency from yobitel.com/knowledge-base/nvidia-quantum-2; the latency agrees with DeepSeek's measurements. The price is a reseller's of August 2024, and the power an estimate.
q3400:
  ports: 144
  port_speed: 800G
  protocol: infiniband
  latency: 330ns
  price_usd: 140000
  power_w: 2900
  units: 4
  source: Ports from netbox-community/devicetype-library. Latency is an estimate. Price and power are estimates.
sn5600:
  ports: 64
  port_speed: 800G
  protocol: ethernet
  latency: 875ns
  price_usd: 50000
  power_w: 940
  units: 2
  source: Ports from netbox-community/devicetype-library. Latency is an estimate from DeepSeek's RoCE measurements. Price and power are estimates.
tomahawk4:
  ports: 64
  port_speed: 400G
  protocol: ethernet
  latency: 875ns
  price_usd: 22000
  power_w: 550
  units: 2
  source: Ports from the MegaScale paper (arXiv:2402.15627, 3.6). Latency is an estimate from DeepSeek's RoCE measurements. Price and power are estimates.
tomahawk5:
  ports: 64
  port_speed: 800G
  protocol: ethernet
  latency: 875ns
  price_usd: 38000
  power_w: 913
  units: 2
  source: Ports from TechInsights, "Tomahawk 5 Switches At 51.2Tbps". Latency is an estimate from DeepSeek's RoCE measurements. The power is one system's (ipinfusion.com), and the price an estimate.
sn4600c:
  ports: 64
  port_speed: 100G
  protocol: ethernet
  price_usd: 15000
  power_w: 466
  units: 2
  source: A SuperPOD's in-band switch. Every figure is an estimate.
sn2201:
  ports: 48
  port_speed: 1G
  protocol: ethernet
  price_usd: 4000
  power_w: 98
  units: 1
  source: A SuperPOD's out-of-band switch, without its uplinks. Every figure is an estimate.
