title: Backbones, strength modelling and late fusion across models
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
  - {name: gru, layers: 1, units: 32}
  - {name: lstm, layers: 1, units: 32}
  - {name: mlp, layers: 1, units: 32}
  - &B {name: blstm, label: B, layers: 1, units: 32}
  - &S {name: svr, label: S}
  - {name: strength, label: S-B, first: *S, second: *B}
  - {name: strength, label: B-S, first: *B, second: *S}
  - {name: strength, label: B-B, first: *B, second: *B}
  - {name: late-fusion, label: late S + B, members: [*S, *B]}
compare:
  - [lstm, gru]
  - [B, gru]
  - [mlp, gru]
  - [S, gru]
  - [S-B, B]
  - [B-S, S]
  - [B-B, B]
  - [late S + B, B]
  - [late S + B, S]
