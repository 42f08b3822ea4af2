title: Two new classes from each of four corpora
note: "Real speech: acted emotion from EmoDB, RAVDESS, nEMO and EmotionTTS."
experiences:
  DE: {path: data/speech/emodb/manifest.csv, targets: {emotion: {classes: [anger, boredom]}}}
  EN: {path: data/speech/ravdess/manifest.csv, targets: {emotion: {classes: [calm, disgust]}}}
  PL: {path: data/speech/nemo/manifest.csv, targets: {emotion: {classes: [fear, surprise]}}}
  KO: {path: data/speech/emotiontts/manifest.csv, targets: {emotion: {classes: [happiness, sadness]}}}
targets:
  emotion: {others: drop}
inputs:
  audio: {descriptors: egemaps-functionals}
model: mlp
seeds: [0, 1, 2]
