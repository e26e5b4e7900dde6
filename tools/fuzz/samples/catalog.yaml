switches:
  mine: {base: qm9700, ports: 8, price_usd: 31000}
hosts:
  dgx-h100: {per_rack: 2}
cables:
  multimode: {transceiver_usd: 450}
