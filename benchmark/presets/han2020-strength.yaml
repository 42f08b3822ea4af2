# Strength modelling with an SVR (S) and a BLSTM (B), and its fusions (Han 2020, section 4.5).
# Values marked "ours" are not given in the thesis.
experiences:
  RECOLA: {corpus: recola, delay: 4.0}
targets: [arousal, valence]
separate_targets: true
inputs:
  audio:
    descriptors: mfcc
    columns: "mfcc*"  # 13 of the 14 descriptors that it names, for its 26 features
    representation: {name: statistics, window: 8.0}  # window: ours
  video: {descriptors: geometric, representation: {name: frames, components: 49}}
  both: [audio, video]
model:
  - &S {name: svr, label: S, lowest_c: 1e-5, highest_c: 1, per_decade: 3, epsilon: 0.1}
  - &B {name: blstm, label: B, layers: 2, units: [40, 60, 80, 100, 120], noise: 0.2, initial_range: 0.1}
  - {name: strength, label: B-S, first: *B, second: *S}
  - {name: strength, label: S-B, first: *S, second: *B}
  # The thesis reuses B's best size for each input. Where a sweep would multiply, 80 is ours.
  - {name: strength, label: B-B, first: &B80 {<<: *B, units: 80}, second: *B}
  - {name: late-fusion, label: late S, members: [*S]}
  - {name: late-fusion, label: late B, members: [*B80]}
  - {name: late-fusion, label: late B-S, members: [&B-S {name: strength, label: B-S, first: *B80, second: *S}]}
  - {name: late-fusion, label: late S-B, members: [&S-B {name: strength, label: S-B, first: *S, second: *B80}]}
  - {name: late-fusion, label: late B-B, members: [&B-B {name: strength, label: B-B, first: *B80, second: *B80}]}
  - {name: late-fusion, label: late individual, members: [*S, *B80]}
  - {name: late-fusion, label: late strength, members: [*B-S, *S-B, *B-B]}
training:
  epochs: 150
  patience: 20
  stop_on: rmse
  optimizer: sgd
  momentum: 0.9
  learning_rate: 0.01  # ours, for a mean over frames; its 1e-5 suits a sum
  batch_size: 8
  loss: mse
  chunk: null  # ours
post_processing:  # the grids of section 4.6.1
  windows: [0.12, 0.2, 0.28, 0.36, 0.44]
  shifts: [0.04, 0.08, 0.12, 0.16, 0.2, 0.24, 0.28, 0.32, 0.36, 0.4, 0.44, 0.48, 0.52, 0.56, 0.6]
strategies: [isolated]

published:
  - name: Table 4.8
    source: Han (2020)
    caption: The SVR's complexity and the BLSTM's units that are best on RECOLA's dev partition.
    select: {strategy: isolated, learned: RECOLA, experience: RECOLA, partition: dev, metric: ccc}
    per_target: true
    rows: {audio: {input: audio}, video: {input: video}, audio and video: {input: both}}
    columns:
      - {C: {model: S, option: c}, N: {model: B, option: model.units}}
      - &targets {Arousal: {target: arousal}, Valence: {target: valence}}
    figures: |
      0.00005 0.0002 40 40
      0.02 0.002 80 80
      0.00005 0.1 100 100
  - &table
    name: Table 4.9
    source: Han (2020)
    caption: RMSE and CCC on RECOLA, from audio.
    select: {<<: &recola {strategy: isolated, learned: RECOLA, experience: RECOLA}, input: audio}
    per_target: true
    rows: {S: {model: S}, B: {model: B}, B-S: {model: B-S}, S-B: {model: S-B}, B-B: {model: B-B}}
    columns:
      - &partitions {dev: {partition: dev}, test: {partition: test}}
      - *targets
      - &metrics {RMSE: {metric: rmse}, CCC: {metric: ccc}}
    figures: |
      .126 .714 .149 .331 .133 .605 .165 .248
      .142 .692 .117 .286 .155 .625 .119 .282
      .127 .713 .144 .348 .133 .606 .160 .264
      .122 .753 .113 .413 .133 .665 .117 .319
      .122 .755 .112 .476 .133 .666 .123 .364
  - <<: *table
    name: Table 4.10
    caption: RMSE and CCC on RECOLA, from video.
    select: {<<: *recola, input: video}
    figures: |
      .197 .120 .139 .456 .186 .193 .156 .381
      .184 .287 .110 .478 .183 .193 .122 .394
      .183 .292 .110 .592 .176 .265 .130 .464
      .186 .350 .118 .510 .186 .196 .121 .477
      .185 .344 .113 .501 .197 .184 .120 .459
  - <<: *table
    name: Table 4.11
    caption: RMSE and CCC on RECOLA, from the early fusion of audio and video.
    select: {<<: *recola, input: both}
    figures: |
      .121 .728 .113 .544 .132 .610 .139 .463
      .132 .700 .109 .513 .148 .562 .114 .476
      .122 .727 .118 .549 .132 .610 .121 .520
      .127 .712 .096 .526 .144 .616 .112 .473
      .126 .718 .095 .542 .143 .618 .114 .499
  - <<: *table
    name: Table 4.12
    caption: RMSE and CCC on RECOLA, from late fusions.
    select: {<<: *recola, input: both}
    rows:
      Across modalities | S: {model: late S}
      Across modalities | B: {model: late B}
      Across modalities | B-S: {model: late B-S}
      Across modalities | S-B: {model: late S-B}
      Across modalities | B-B: {model: late B-B}
      Across models | audio, individual: {input: audio, model: late individual}
      Across models | video, individual: {input: video, model: late individual}
      Across models | audio, strength: {input: audio, model: late strength}
      Across models | video, strength: {input: video, model: late strength}
      Across both | individual: {model: late individual}
      Across both | strength: {model: late strength}
    columns: [*targets, *partitions, *metrics]
    figures: |
      .117 .777 .134 .654 .128 .493 .149 .386
      .126 .736 .134 .671 .104 .475 .113 .405
      .114 .791 .130 .668 .090 .664 .105 .542
      .117 .778 .128 .681 .096 .586 .105 .495
      .117 .779 .130 .680 .095 .601 .106 .506
      .119 .771 .132 .651 .112 .335 .117 .284
      .179 .230 .172 .184 .096 .588 .110 .497
      .117 .778 .132 .664 .108 .409 .120 .303
      .171 .344 .171 .222 .095 .599 .111 .477
      .113 .795 .130 .664 .089 .670 .107 .549
      .110 .808 .127 .685 .088 .671 .103 .554
