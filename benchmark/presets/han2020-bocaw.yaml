# Bags of context words against bags of audio words, with an SVR (Han 2020, section 4.4).
# Values marked "ours" are not given in the thesis.
experiences:
  RECOLA: {corpus: recola, delay: 4.0}
targets: [arousal, valence]
separate_targets: true
inputs:
  BoAW:
    descriptors: mfcc
    representation: {name: bag-of-words, words: 1000, assignments: 20, window: 8.0}
  BoCAW:
    descriptors: mfcc
    representation:
      name: bag-of-context-words
      words: 1000
      assignments: 20
      window: 8.0
      sub_words: 1000  # ours
      sub_assignments: 20  # ours
      sub_window: [0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6]
      sub_hop: 0.04
      training_sub_hop: [0.05, 0.1, 0.2, 0.4]
model: {name: svr, lowest_c: 1e-5, highest_c: 1, per_decade: 3, epsilon: 0.1}  # steps and epsilon: section 4.5.1
training: {rate: 1.25}  # an example every 800 ms
post_processing:  # the grids of section 4.6.1
  windows: [0.12, 0.2, 0.28, 0.36, 0.44]
  shifts: [0.04, 0.08, 0.12, 0.16, 0.2, 0.24, 0.28, 0.32, 0.36, 0.4, 0.44, 0.48, 0.52, 0.56, 0.6]
strategies: [isolated]

published:
  - &table
    name: Table 4.6
    source: Han (2020)
    caption: CCC on RECOLA by the sub-bag's window W1, each with the training hop that is best on dev.
    select: {strategy: isolated, learned: RECOLA, experience: RECOLA, input: BoCAW, metric: ccc}
    rows:
      BoAW: {input: BoAW}
      W1 = 0.01 s: {setting: {BoCAW.sub_window: 0.01}}
      W1 = 0.02 s: {setting: {BoCAW.sub_window: 0.02}}
      W1 = 0.05 s: {setting: {BoCAW.sub_window: 0.05}}
      W1 = 0.1 s: {setting: {BoCAW.sub_window: 0.1}}
      W1 = 0.2 s: {setting: {BoCAW.sub_window: 0.2}}
      W1 = 0.4 s: {setting: {BoCAW.sub_window: 0.4}}
      W1 = 0.8 s: {setting: {BoCAW.sub_window: 0.8}}
      W1 = 1.6 s: {setting: {BoCAW.sub_window: 1.6}}
    columns:
      - {Arousal: {target: arousal}, Valence: {target: valence}}
      - {dev: {partition: dev}, test: {partition: test}}
    figures: |
      .789 .738 .550 .430
      .791 .746 .557 .432
      .791 .753 .581 .497
      .800 .750 .572 .463
      .797 .757 .603 .465
      .787 .752 .546 .455
      .780 .747 .543 .492
      .775 .738 .540 .459
      .765 .733 .532 .423
  - <<: *table
    name: Table 4.7
    caption: CCC on RECOLA, with the window and hop that are best on dev.
    per_target: true
    rows: {BoAW: {input: BoAW}, BoCAW: {input: BoCAW}}
    figures: |
      .789 .738 .550 .430
      .800 .750 .603 .465
