# EmoBed on RECOLA: one modality helps another in training (Han 2020, section 4.3).
# Values marked "ours" are not given in the thesis.
experiences:
  RECOLA: {corpus: recola, delay: 4.0}
targets: [arousal, valence]
separate_targets: true
inputs:
  audio:
    descriptors: {name: egemaps-functionals, window: 8.0, hop: 0.04}  # window: as in section 4.6.1
  appearance:  # the rate, components and window: ours
    descriptors: {name: lgbp-top, rate: 5}
    representation: {name: statistics, components: 84, window: 4.0}
  geometric:
    descriptors: geometric
    representation: {name: statistics, window: 4.0}  # window: ours
  A (Vapp): [audio, appearance]  # predicts from the first; the second only helps
  Vapp (A): [appearance, audio]
  A (Vgeo): [audio, geometric]
  Vgeo (A): [geometric, audio]
compared_inputs: [A (Vapp), Vapp (A), A (Vgeo), Vgeo (A)]
model:  # the grids: ours, around the best values of section 4.3.2.4
  - &emobed
    name: emobed
    label: monomodal
    encoder: {name: gru, layers: 2, units: 120}
    shared: {name: gru, layers: 2, units: 120}
    alpha: 0
    beta: 0
  - {<<: *emobed, label: joint, alpha: [0.1, 0.3, 0.5, 0.7, 1.0]}
  - {<<: *emobed, label: triplet, beta: [0.02, 0.1, 0.3, 0.4, 0.8, 1.0, 1.2]}
  - {<<: *emobed, label: EmoBed, alpha: [0.1, 0.5, 1.0], beta: [0.02, 0.4, 1.0]}
training:
  epochs: 100  # ours
  patience: 20  # as in section 4.8
  learning_rate: 1e-3
  weight_decay: 1e-4
  batch_size: 4
  loss: mse
  chunk: null  # ours
post_processing:  # the grids of section 4.6.1
  windows: [0.12, 0.2, 0.28, 0.36, 0.44]
  shifts: [0.04, 0.08, 0.12, 0.16, 0.2, 0.24, 0.28, 0.32, 0.36, 0.4, 0.44, 0.48, 0.52, 0.56, 0.6]
strategies: [isolated]

published:
  - &table
    name: Table 4.3
    source: Han (2020)
    caption: CCC for arousal on RECOLA. The modality in parentheses is used in training alone.
    select: {strategy: isolated, learned: RECOLA, experience: RECOLA, target: arousal, metric: ccc}
    per_target: true
    rows:
      classic monomodal: {model: monomodal}
      joint audiovisual training: {model: joint}
      crossmodal triplet training: {model: triplet}
      EmoBed: {model: EmoBed}
    columns:
      - A (Vapp): {input: A (Vapp)}
        Vapp (A): {input: Vapp (A)}
        A (Vgeo): {input: A (Vgeo)}
        Vgeo (A): {input: Vgeo (A)}
      - {dev: {partition: dev}, test: {partition: test}}
    figures: |
      .766 .605 .512 .411 .766 .605 .499 .399
      .769 .611 .520 .401 .769 .611 .515 .413
      .795 .633 .541 .465 .794 .632 .512 .397
      .792 .644 .549 .475 .793 .639 .527 .417
  - <<: *table
    name: Table 4.4
    caption: CCC for valence on RECOLA. The modality in parentheses is used in training alone.
    select: {strategy: isolated, learned: RECOLA, experience: RECOLA, target: valence, metric: ccc}
    figures: |
      .504 .381 .545 .525 .504 .381 .619 .529
      .505 .393 .546 .511 .513 .395 .622 .527
      .515 .404 .564 .517 .512 .405 .636 .517
      .514 .434 .564 .516 .521 .439 .645 .520
