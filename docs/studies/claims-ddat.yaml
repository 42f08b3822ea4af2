title: Dynamic difficulty awareness training
note: "Stitched speech: real acted utterances from RAVDESS, with traces derived from their categories. The raters are generated."
experiences:
  EN: {path: data/raters/manifest.csv, where: {culture: EN}, delay: 2.0}
targets: [arousal, valence]
strategies: [isolated]
seeds: [0, 1, 2]
post_processing: true
training: {epochs: 40, patience: 8, batch_size: 8, learning_rate: 3e-3, loss: mse, chunk: 30}
inputs:
  audio: {descriptors: egemaps, representation: {name: statistics, window: 4.0}}
model:
  - &gru {name: gru, layers: 1, units: 32}
  - {name: ddat, label: MTL RE, network: *gru, difficulty: error, stages: 1}
  - {name: ddat, label: MTL PU, network: *gru, difficulty: uncertainty, stages: 1}
  - {name: ddat, label: RE vector, network: *gru, difficulty: error-vector}
  - {name: ddat, label: RE, network: *gru, difficulty: error}
  - {name: ddat, label: PU, network: *gru, difficulty: uncertainty}
  - {name: ddat, label: RE tuned, network: *gru, difficulty: error, tuning: true}
  - {name: ddat, label: PU tuned, network: *gru, difficulty: uncertainty, tuning: true}
compare:
  - [MTL RE, gru]
  - [MTL PU, gru]
  - [RE vector, gru]
  - [RE, gru]
  - [PU, gru]
  - [RE tuned, RE]
  - [PU tuned, PU]
