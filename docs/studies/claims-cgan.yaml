title: Conditional adversarial training
note: "Stitched speech: real acted utterances from RAVDESS, with traces derived from their categories."
experiences:
  EN: {path: data/stitched/manifest.csv, where: {culture: EN}, delay: 2.0}
targets: [arousal, valence]
strategies: [isolated]
seeds: [0, 1, 2]
post_processing: true
training: {epochs: 40, patience: 8, batch_size: 8, learning_rate: 3e-3, loss: mse, chunk: 30}
inputs:
  audio: {descriptors: egemaps, representation: {name: statistics, window: 4.0}}
model:
  - &lstm {name: lstm, layers: 2, units: 20}
  - &cgan {name: cgan, label: CGAN, predictor: *lstm, critic: *lstm, weight: [0.01, 0.05, 0.2]}
  - {<<: *cgan, label: Wasserstein, wasserstein: true}
compare: [[CGAN, lstm], [Wasserstein, lstm]]
