# Conditional adversarial training, plain and with the Wasserstein distance (Han 2020, section 4.7).
# Values marked "ours" are not given in the thesis.
experiences:
  RECOLA: {corpus: recola, delay: 4.0}
targets: [arousal, valence]
separate_targets: true
inputs:
  audio:
    descriptors: mfcc
    columns: "mfcc*"  # 13 of the 14 descriptors that it names, for its 26 features
    representation: {name: statistics, window: 8.0}  # window: ours
model:
  - &lstm {name: lstm, label: LSTM 2, layers: 2, units: 20}
  - {<<: *lstm, label: LSTM 4, layers: 4}
  - &cgan
    name: cgan
    label: CGAN
    predictor: *lstm
    critic: *lstm
    weight: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5]
    predictor_steps: 10
    critic_steps: [15, 50]  # it takes 15 for valence and 50 for arousal; here dev chooses
  - {<<: *cgan, label: Wasserstein CGAN, wasserstein: true, clip: 0.01}  # clip: ours
training:
  epochs: 100  # ours
  patience: 20  # as in section 4.8
  learning_rate: 1e-3  # ours, with Adam
  batch_size: 8
  loss: mse
  chunk: null  # ours
post_processing:  # the grids of section 4.6.1
  windows: [0.12, 0.2, 0.28, 0.36, 0.44]
  shifts: [0.04, 0.08, 0.12, 0.16, 0.2, 0.24, 0.28, 0.32, 0.36, 0.4, 0.44, 0.48, 0.52, 0.56, 0.6]
strategies: [isolated]

published:
  - name: Table 4.15
    source: Han (2020)
    caption: CCC on RECOLA, from audio.
    select: {strategy: isolated, learned: RECOLA, experience: RECOLA, input: audio, metric: ccc}
    per_target: true
    rows:
      Baseline | LSTM, 2 layers: {model: LSTM 2}
      Baseline | LSTM, 4 layers: {model: LSTM 4}
      Adversarial | CGAN: {model: CGAN}
      Adversarial | Wasserstein CGAN: {model: Wasserstein CGAN}
    columns:
      - {Arousal: {target: arousal}, Valence: {target: valence}}
      - {dev: {partition: dev}, test: {partition: test}}
    figures: |
      .777 .718 .491 .435
      .761 .723 .487 .390
      .780 .732 .501 .455
      .797 .737 .474 .444
