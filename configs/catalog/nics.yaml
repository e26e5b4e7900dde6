# Speeds from stas00/ml-engineering@744d01e. No maker publishes a price.
connectx-6:
  speed: 200G
  lane_speed: 50G
  price_usd: 1000
  power_w: 20
  source: Every figure is an estimate.
connectx-7:
  speed: 400G
  lane_speed: 100G
  price_usd: 1600
  power_w: 25
  source: The speed is NVIDIA's. The rest is estimated.
connectx-8:
  speed: 800G
  lane_speed: 200G
  price_usd: 2250
  power_w: 50
  source: The speed is NVIDIA's. The rest is estimated.
connectx-9:
  speed: 1600G
  lane_speed: 200G
  price_usd: 4500
  power_w: 100
  source: The speed is NVIDIA's. The rest is estimated.
bluefield-3:
  speed: 400G
  lane_speed: 100G
  price_usd: 2500
  power_w: 75
  source: The SuperNIC. Every figure is an estimate.
pollara-400:
  speed: 400G
  lane_speed: 100G
  price_usd: 1600
  power_w: 25
  source: The speed is AMD's. The rest is estimated.
vulcano:
  speed: 800G
  lane_speed: 200G
  price_usd: 2250
  power_w: 50
  source: The speed is AMD's. The rest is estimated.
