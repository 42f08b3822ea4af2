# Late fusions of DDAT's predictions from three feature sets (Han 2020, section 4.6).
# Values marked "ours" are not given in the thesis.
experiences:
  RECOLA: {corpus: recola, delay: 4.0}  # the delay: as in section 4.3.1
targets: [arousal, valence]
separate_targets: true
inputs:
  audio:
    descriptors: {name: egemaps-functionals, window: 8.0, hop: 0.04}
  appearance:  # the rate, components and window: ours
    descriptors: {name: lgbp-top, rate: 5}
    representation: {name: statistics, components: 84, window: 4.0}
  geometric:
    descriptors: geometric
    representation: {name: statistics, window: 4.0}  # window: ours
  all: [audio, appearance, geometric]
compared_inputs: [all]
model:  # The thesis gives each member the size that is best in han2020-ddat. This size is ours.
  - name: late-fusion
    label: baseline
    members: [&gru {name: gru, label: baseline, layers: 3, units: 80}]
  - name: late-fusion
    label: RE
    members: [&re {name: ddat, label: RE, network: *gru, difficulty: error}]  # a scalar: ours
  - name: late-fusion
    label: PU
    members: [&pu {name: ddat, label: PU, network: *gru, difficulty: uncertainty}]
  - {name: late-fusion, label: RE + PU, members: [*re, *pu]}
  - {name: late-fusion, label: RE + PU + baseline, members: [*re, *pu, *gru]}
  - {name: late-fusion, label: tuned RE, members: [&tuned-re {<<: *re, tuning: true}]}
  - {name: late-fusion, label: tuned PU, members: [&tuned-pu {<<: *pu, tuning: true}]}
  - {name: late-fusion, label: tuned RE + PU, members: [*tuned-re, *tuned-pu]}
  - {name: late-fusion, label: tuned RE + PU + baseline, members: [*tuned-re, *tuned-pu, *gru]}
training:
  epochs: 100  # ours
  patience: 20  # as in section 4.8
  learning_rate: 1e-3
  batch_size: 4  # ours
  loss: mse
  chunk: null  # ours
post_processing:  # the grids of section 4.6.1
  windows: [0.12, 0.2, 0.28, 0.36, 0.44]
  shifts: [0.04, 0.08, 0.12, 0.16, 0.2, 0.24, 0.28, 0.32, 0.36, 0.4, 0.44, 0.48, 0.52, 0.56, 0.6]
strategies: [isolated]

published:
  - name: Table 4.14
    source: Han (2020)
    caption: >-
      CCC on RECOLA, from late fusions of the baseline and of DDAT with the reconstruction error
      (RE) or the perception uncertainty (PU).
    select: {strategy: isolated, learned: RECOLA, experience: RECOLA, input: all, metric: ccc}
    rows:
      Across modalities | baseline: {model: baseline}
      Across modalities | RE: {model: RE}
      Across modalities | PU: {model: PU}
      Across modalities and models | RE + PU: {model: RE + PU}
      Across modalities and models | RE + PU + baseline: {model: RE + PU + baseline}
      Dynamically tuned | RE: {model: tuned RE}
      Dynamically tuned | PU: {model: tuned PU}
      Dynamically tuned | RE + PU: {model: tuned RE + PU}
      Dynamically tuned | RE + PU + baseline: {model: tuned RE + PU + baseline}
    columns:
      - {Arousal: {target: arousal}, Valence: {target: valence}}
      - {dev: {partition: dev}, test: {partition: test}}
    figures: |
      .822 .690 .705 .584
      .853 .763 .738 .615
      .838 .715 .738 .615
      .860 .761 .755 .639
      .864 .752 .766 .653
      .853 .761 .739 .621
      .819 .721 .733 .631
      .856 .766 .756 .651
      .863 .754 .766 .660
