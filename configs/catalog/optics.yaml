# Shares of the price and the power of a module with a digital signal processor (DSP), which cables.yaml gives.
dsp:
  price_share: 1
  power_share: 1
  source: The usual pluggable module.
lpo:
  price_share: 0.75
  power_share: 0.55
  reach_m: 500
  source: Linear pluggable optics, which have no DSP. 8 to 9 W against 14 to 16 W for 800G (axiomupgrades.com, "800G LPO vs DSP in AI clusters"). Price and reach are estimates.
cpo:
  price_share: 0.5
  power_share: 0.34
  reach_m: 2000
  co_packaged: true
  source: Co-packaged optics. Meta measured 5.4 W for each 800G of Tomahawk 5 Bailly (ECOC 2025, quoted by SemiAnalysis, "Co-Packaged Optics"), against 16 W for a module. Price and reach are estimates.
