title: Bags of context words
note: "Stitched speech: real acted utterances from RAVDESS, with traces derived from their categories."
experiences:
  EN: {path: data/stitched/manifest.csv, where: {culture: EN}, delay: 2.0}
targets: [arousal, valence]
strategies: [isolated]
seeds: [0, 1, 2]
post_processing: true
training: {rate: 1.25}
inputs:
  BoAW:
    descriptors: mfcc
    representation: &bag {name: bag-of-words, words: 500, assignments: 10, window: 8.0}
  BoCAW:
    descriptors: mfcc
    representation: {<<: *bag, name: bag-of-context-words, sub_window: [0.02, 0.1, 0.4]}
model: svr
compare: [[BoCAW, BoAW]]
