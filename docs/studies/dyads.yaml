# Table 1's comparison with smaller samples and faster schedules than Table 2's.
# python tests/support/dyad_corpus.py docs/studies/data/speech/ravdess docs/studies/data/dyads
extends: li2018-dyad-vade
title: Dyad-augmented VaDE on constructed conversations
note: "Constructed data: RAVDESS's acted sentences, made-up dyads, labels derived from categories."
experiences:
  constructed: {path: data/dyads/manifest.csv}
inputs:
  E: &egemaps
    descriptors: {name: egemaps, count: 23}
    turns: own
    normalise: speaker
    representation: &fisher {name: fisher-vectors, window: null, frames: 10000}
  P: &praat {<<: *egemaps, descriptors: praat}
  E_AG:
    <<: *egemaps
    representation: &autoencoder {<<: *fisher, name: autoencoder-mixture}
  E_VaDE:
    <<: *egemaps
    representation: &vade
      {<<: *fisher, name: vade, dyad_clusters: 8, dyad_frames: 5000, dyad_learning_rate: 1e-3}
  P_AG: {<<: *praat, representation: *autoencoder}
  P_VaDE: {<<: *praat, representation: *vade}
  R_D fine-tune: {<<: *praat, representation: {<<: *vade, vectors: dyad, adaptation: fine-tune}}
  R_D adapt: {<<: *praat, representation: {<<: *vade, vectors: dyad, adaptation: adapt}}
  R_D frozen: {<<: *praat, representation: {<<: *vade, vectors: dyad, adaptation: frozen}}
  R_A fine-tune: {<<: *praat, representation: {<<: *vade, vectors: augmented, adaptation: fine-tune}}
  R_A adapt: {<<: *praat, representation: {<<: *vade, vectors: augmented, adaptation: adapt}}
  R_A frozen: {<<: *praat, representation: {<<: *vade, vectors: augmented, adaptation: frozen}}
seeds: [0, 1, 2]
