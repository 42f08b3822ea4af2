title: Four cultures, one after another
note: "Real speech: acted emotion from EmoDB, RAVDESS, nEMO and EmotionTTS."
experiences:
  DE: {corpus: manifest, path: data/speech/emodb/manifest.csv}
  EN: {corpus: manifest, path: data/speech/ravdess/manifest.csv}
  PL: {corpus: manifest, path: data/speech/nemo/manifest.csv}
  KO: {corpus: manifest, path: data/speech/emotiontts/manifest.csv}
targets:
  emotion: {classes: [anger, happiness, neutral, sadness], others: drop}
inputs:
  audio: {descriptors: egemaps-functionals}
model: mlp
seeds: [0, 1, 2]
