title: Voice, then face
note: "Real data: RAVDESS's acted speech, and the mean action units of its videos."
experiences:
  voice: {corpus: ravdess, path: data/speech/ravdess, input: voice}
  face: {corpus: ravdess, path: data/speech/ravdess, input: face}
targets: [emotion]
inputs:
  voice: {descriptors: egemaps-functionals}
  face: {descriptors: aus, columns: "AU*"}
model: mlp
seeds: [0, 1, 2]
