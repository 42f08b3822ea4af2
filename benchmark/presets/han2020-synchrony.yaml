# For `emolife synchrony --preset`: mimicry by autoencoders (Han 2020, sections 3.4 and 4.9).
# The thesis does not say how its autoencoders were trained, so their other options are ours.
descriptors: {name: compare, deltas: true}
autoencoder: {hidden: [64, 32, 12, 32, 64]}
published:  # Table 4.18, on SEWA
  - {names: [Chinese, CN, ZH], slope: -0.07, correlation: -0.03}
  - {names: [Hungarian, HU], slope: -0.11, correlation: 0.34}
  - {names: [German, DE], slope: -0.10, correlation: 0.15}
  - {names: [British, English, EN, GB, UK], slope: -0.07, correlation: 0.39}
  - {names: [Serbian, RS, SR], slope: -0.08, correlation: 0.39}
  - {names: [Greek, GR, EL], slope: -0.12, correlation: -0.26}
