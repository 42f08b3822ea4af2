# Dyad-augmented VaDE on CreativeIT (Li and Lee 2018, Tables 1 and 2). For NNIME, see
# li2018-dyad-vade-nnime. Values marked "ours" are not given in the paper.
experiences:
  CreativeIT: {corpus: manifest}
targets: [arousal, valence]
folds: {by: dyad}
inputs:
  E: &egemaps
    descriptors: {name: egemaps, count: 23}  # the version: ours
    turns: own
    normalise: speaker
    fit_on: train  # the paper fits on the whole `corpus`, the held-out dyad's speech included
    representation: &fisher
      name: fisher-vectors
      window: null
      clusters: 16
      frames: 50000  # ours: a sample
      improved: true  # ours
  P: &praat {<<: *egemaps, descriptors: praat}
  E_AG:
    <<: *egemaps
    representation: &autoencoder
      <<: *fisher
      name: autoencoder-mixture
      layers: 2  # ours
      units: 64  # ours
      latent: 10  # ours
      epochs: 50
      batch_size: 100
      learning_rate: 2e-4
  E_VaDE:
    <<: *egemaps
    representation: &vade
      <<: *autoencoder
      name: vade
      pretraining_epochs: 10  # ours
      dyad_clusters: 8
      dyad_epochs: 10
      dyad_learning_rate: 2e-5
      dyad_frames: 20000  # ours: a sample
  P_AG: {<<: *praat, representation: *autoencoder}
  P_VaDE: {<<: *praat, representation: *vade}
  R_D fine-tune: {<<: *praat, representation: {<<: *vade, vectors: dyad, adaptation: fine-tune}}
  R_D adapt: {<<: *praat, representation: {<<: *vade, vectors: dyad, adaptation: adapt}}
  R_D frozen: {<<: *praat, representation: {<<: *vade, vectors: dyad, adaptation: frozen}}
  R_A fine-tune: {<<: *praat, representation: {<<: *vade, vectors: augmented, adaptation: fine-tune}}
  R_A adapt: {<<: *praat, representation: {<<: *vade, vectors: augmented, adaptation: adapt}}
  R_A frozen: {<<: *praat, representation: {<<: *vade, vectors: augmented, adaptation: frozen}}
model: {name: svr, c: 1}
strategies: [isolated]
published:
  - name: Table 1, top
    source: Li and Lee (2018)
    caption: Spearman's correlation of general representations on CreativeIT, leaving one dyad out.
    select: &pooled {experience: CreativeIT, partition: test, metric: spearman}
    rows: &targets {Act.: {target: arousal}, Val.: {target: valence}}
    columns:
      E: {input: E}
      P: {input: P}
      E_AG: {input: E_AG}
      E_VaDE: {input: E_VaDE}
      P_AG: {input: P_AG}
      P_VaDE: {input: P_VaDE}
    figures: |
      0.417 0.424 0.365 0.452 0.486 0.521
      0.326 0.322 0.309 0.325 0.357 0.372
  - name: Table 1, bottom
    source: Li and Lee (2018)
    caption: The same for general (R_G), dyad-specific (R_D) and augmented (R_A) VaDE vectors.
    select: *pooled
    rows: *targets
    columns:
      R_G | P_VaDE: {input: P_VaDE}
      R_D | fine-tune: {input: R_D fine-tune}
      R_D | adapt: {input: R_D adapt}
      R_D | frozen: {input: R_D frozen}
      R_A | fine-tune: {input: R_A fine-tune}
      R_A | adapt: {input: R_A adapt}
      R_A | frozen: {input: R_A frozen}
    figures: |
      0.521 0.137 0.406 0.208 0.511 0.540 0.544
      0.372 0.185 0.257 0.234 0.318 0.386 0.387
