# Prices and power are those of a 400 Gb/s link. Prices are indicative. Every latency is an estimate, of error correction.
copper:
  reach_m: 3
  cable_usd: 100
  usd_per_m: 20
  transceiver_usd: 0
  transceiver_w: 0
  ns_per_m: 4.5
  latency: 100ns
  source: Reach of passive copper from docs.nvidia.com/networking/display/400g100gpam4ovpub. The rest is estimated.
multimode:
  reach_m: 50
  cable_usd: 40
  usd_per_m: 2
  transceiver_usd: 600
  transceiver_w: 8.5
  ns_per_m: 5
  latency: 100ns
  source: Reach and power (half of a twin-port SR4 module) from the same pages. At 20 m the price is the $1,280 a link of a public quote from August 2024.
single-mode:
  reach_m: 500
  cable_usd: 40
  usd_per_m: 1
  transceiver_usd: 800
  transceiver_w: 8.5
  ns_per_m: 5
  latency: 100ns
  source: Reach and power of DR4 from docs.nvidia.com/networking/display/mms4x00nm800g500m. Prices are estimates.
long-single-mode:
  reach_m: 2000
  cable_usd: 40
  usd_per_m: 0.5
  transceiver_usd: 1000
  transceiver_w: 8.5
  ns_per_m: 5
  latency: 100ns
  source: Reach of FR4 from docs.nvidia.com/networking/display/mms4x50nm800g2kmpub. Power and prices are estimates.
