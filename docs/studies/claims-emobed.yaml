title: EmoBed on voice and face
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
  voice (face): [voice, face]
  face (voice): [face, voice]
compared_inputs: [voice (face), face (voice)]
model:
  - &emobed
    name: emobed
    label: monomodal
    encoder: &layer {name: mlp, layers: 1, units: 64}
    shared: *layer
    alpha: 0
    beta: 0
  - {<<: *emobed, label: joint, alpha: [0.1, 0.5, 1.0]}
  - {<<: *emobed, label: triplet, beta: [0.02, 0.2, 1.0]}
  - {<<: *emobed, label: EmoBed, alpha: [0.1, 0.5], beta: [0.02, 0.2]}
compare: [[joint, monomodal], [triplet, monomodal], [EmoBed, monomodal]]
