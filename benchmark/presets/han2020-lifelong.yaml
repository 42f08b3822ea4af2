# Lifelong learning with EWC on bags of audio words (Han 2020, section 4.8).
# Values marked "ours" are not given in the thesis.
targets: [arousal, valence]
separate_targets: true
inputs:
  audio:
    descriptors: {name: egemaps, count: 23}
    representation: {name: bag-of-words, words: 100, assignments: 1, window: 4.0}  # window: ours
model: {name: gru, layers: 4, units: 100}
training:
  epochs: 100  # ours
  patience: 20
  learning_rate: 1e-3
  batch_size: 4  # ours
  loss: mse  # ours
  chunk: null  # ours
post_processing:  # the grids of section 4.6.1
  windows: [0.12, 0.2, 0.28, 0.36, 0.44]
  shifts: [0.04, 0.08, 0.12, 0.16, 0.2, 0.24, 0.28, 0.32, 0.36, 0.4, 0.44, 0.48, 0.52, 0.56, 0.6]
strategies:
  - isolated
  - {name: isolated, label: isolated with L2, training: {weight_decay: 1e-4}}  # the weight: ours
  - sequential
  # The thesis sweeps 1e-2 to 1e10 on its own scale of Fisher values. This range is ours.
  - {name: ewc, strength: [1e-2, 1, 1e2, 1e4, 1e6]}
  - joint
