title: Fusions of voice and face
note: "Real data: RAVDESS's acted speech, and the mean action units of its videos."
experiences:
  RAVDESS: {corpus: ravdess, path: data/speech/ravdess}
targets: [emotion]
strategies: [isolated]
seeds: [0, 1, 2]
training: {epochs: 60, patience: 10, batch_size: 64, learning_rate: 3e-3}
inputs:
  voice: {descriptors: egemaps-functionals}
  face: {descriptors: aus, columns: "AU*"}
  both: [voice, face]
model:
  - &mlp {name: mlp, layers: 2, units: 64}
  - {name: fusion, encoder: &layer {<<: *mlp, layers: 1}, shared: *layer}
  - {name: late-fusion, members: [*mlp]}
compare: [[both, voice], [both, face], [fusion, mlp], [late-fusion, mlp]]
