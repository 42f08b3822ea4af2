# Dyad-augmented VaDE on NNIME (Li and Lee 2018, Tables 1 and 2). For CreativeIT, see
# li2018-dyad-vade. Values marked "ours" are not given in the paper.
experiences:
  NNIME: {corpus: manifest}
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
      batch_size: 20
      learning_rate: 2e-3
  E_VaDE:
    <<: *egemaps
    representation: &vade
      <<: *autoencoder
      name: vade
      pretraining_epochs: 10  # ours
      dyad_clusters: 16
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
    caption: Spearman's correlation of general representations on NNIME, leaving one dyad out.
    select: &pooled {experience: NNIME, partition: test, metric: spearman}
    rows: &targets {Act.: {target: arousal}, Val.: {target: valence}}
    columns:
      E: {input: E}
      P: {input: P}
      E_AG: {input: E_AG}
      E_VaDE: {input: E_VaDE}
      P_AG: {input: P_AG}
      P_VaDE: {input: P_VaDE}
    figures: |
      0.603 0.635 0.611 0.679 0.627 0.670
      0.246 0.571 0.309 0.365 0.465 0.580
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
      0.670 0.408 0.303 0.531 0.639 0.700 0.696
      0.580 0.355 0.213 0.290 0.596 0.598 0.604
