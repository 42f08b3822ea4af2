extends: han2020-lifelong
title: The thesis's recipe on stitched speech
note: "Stitched speech: real acted utterances, with traces derived from their categories."
experiences:
  DE: {corpus: manifest, path: data/stitched/manifest.csv, where: {culture: DE}, delay: 2.0}
  EN: {corpus: sewa, path: data/stitched, where: {culture: EN}, delay: 2.0}
  PL: {corpus: manifest, path: data/stitched/manifest.csv, where: {culture: PL}, delay: 2.0}
  KO: {corpus: manifest, path: data/stitched/manifest.csv, where: {culture: KO}, delay: 2.0}
orders: [[DE, EN, PL, KO]]
separate_targets: false
inputs:
  audio: {descriptors: egemaps, representation: {name: bag-of-words, words: 100, window: 4.0}}
strategies: [isolated, sequential, {name: ewc, strength: [0.1, 10, 1000]}, joint]
seeds: [0, 1]
