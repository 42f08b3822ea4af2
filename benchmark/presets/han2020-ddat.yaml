# Dynamic difficulty awareness training against multi-task learning (Han 2020, section 4.6).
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
model:
  - &gru {name: gru, label: baseline, layers: [1, 3, 5, 7, 9], units: [40, 80, 120]}
  - {name: ddat, label: MTL RE, network: *gru, difficulty: error, stages: 1}
  - {name: ddat, label: MTL PU, network: *gru, difficulty: uncertainty, stages: 1}
  - {name: ddat, label: DDAT RE vector, network: *gru, difficulty: error-vector}
  - {name: ddat, label: DDAT RE, network: *gru, difficulty: error}
  - {name: ddat, label: DDAT PU, network: *gru, difficulty: uncertainty}
  - {name: ddat, label: DDAT RE tuned, network: *gru, difficulty: error, tuning: true}
  - {name: ddat, label: DDAT PU tuned, network: *gru, difficulty: uncertainty, tuning: true}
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
  - name: Table 4.13
    source: Han (2020)
    caption: >-
      CCC on RECOLA. MTL is multi-task learning, RE the reconstruction error, and PU the
      perception uncertainty.
    select: {strategy: isolated, learned: RECOLA, experience: RECOLA, metric: ccc}
    per_target: true
    rows:
      - {Arousal: {target: arousal}, Valence: {target: valence}}
      - baseline: {model: baseline}
        MTL with RE: {model: MTL RE}
        MTL with PU: {model: MTL PU}
        DDAT with RE as a vector: {model: DDAT RE vector}
        DDAT with RE as a scalar: {model: DDAT RE}
        DDAT with PU: {model: DDAT PU}
    columns:
      - {Audio: {input: audio}, Appearance: {input: appearance}, Geometric: {input: geometric}}
      - {dev: {partition: dev}, test: {partition: test}}
    figures: |
      .783 .652 .528 .403 .523 .314
      .788 .629 .512 .425 .502 .324
      .803 .654 .502 .406 .508 .327
      .806 .676 .533 .434 .559 .355
      .807 .694 .539 .437 .544 .400
      .811 .664 .518 .438 .513 .397

      .473 .400 .493 .404 .620 .417
      .519 .331 .529 .366 .632 .488
      .506 .416 .468 .418 .643 .452
      .517 .378 .520 .329 .634 .473
      .508 .422 .528 .457 .639 .471
      .498 .407 .514 .431 .632 .501
