# Lifelong learning with EWC on bags of audio and video words (Han 2020, section 4.8).
# Values marked "ours" are not given in the thesis.
experiences:  # the delays: ours
  FR: {corpus: recola, delay: 4.0}
  GE: {corpus: sewa, where: {culture: DE}, delay: 2.0}
orders: [[FR, GE], [GE, FR]]
targets: [arousal, valence]
separate_targets: true
inputs:
  audio:
    descriptors: {name: egemaps, count: 23}
    representation: &bag {name: bag-of-words, words: 100, assignments: 1, window: 4.0}  # window: ours
  video:
    descriptors: {FR: aus, GE: {name: aus, features: visual_features}}
    representation: *bag
  fusion: [audio, video]
model: {name: gru, layers: 4, units: 100}
training:
  epochs: 100  # ours
  patience: 20
  learning_rate: 1e-3
  batch_size: 4  # ours
  loss: mse  # ours
  chunk: null  # ours
post_processing:  # the grids of section 4.6.1
  windows: [0.12, 0.2, 0.28, 0.36, 0.44]
  shifts: [0.04, 0.08, 0.12, 0.16, 0.2, 0.24, 0.28, 0.32, 0.36, 0.4, 0.44, 0.48, 0.52, 0.56, 0.6]
strategies:
  - isolated
  - {name: isolated, label: isolated with L2, training: {weight_decay: 1e-4}}  # the weight: ours
  - sequential
  # The thesis sweeps 1e-2 to 1e10 on its own scale of Fisher values. This range is ours.
  - {name: ewc, strength: [1e-2, 1, 1e2, 1e4, 1e6]}
  - joint

published:
  - &table
    name: Table 4.16
    source: Han (2020)
    caption: CCC for arousal on RECOLA (FR) and SEWA's German recordings (GE).
    select: {target: arousal, metric: ccc}
    per_target: true
    rows:
      - {Audio: {input: audio}, Video: {input: video}, Fusion: {input: fusion}}
      - FR only: {strategy: isolated, learned: FR}
        GE only: {strategy: isolated, learned: GE}
        FR only, with L2: {strategy: isolated with L2, learned: FR}
        GE only, with L2: {strategy: isolated with L2, learned: GE}
        FR after GE, without EWC: {strategy: sequential, order: GE>FR, step: 2}
        GE after FR, without EWC: {strategy: sequential, order: FR>GE, step: 2}
        FR after GE, with EWC: {strategy: ewc, order: GE>FR, step: 2}
        GE after FR, with EWC: {strategy: ewc, order: FR>GE, step: 2}
        FR and GE: {strategy: joint, order: FR>GE}
    columns:
      FR | dev: {experience: FR, partition: dev}
      FR | test: {experience: FR, partition: test}
      GE | dev: {experience: GE, partition: dev}
      GE | test: {experience: GE, partition: test}
      Mean | test: {experience: [FR, GE], partition: test}
    figures: |
      .631 .552 .311 .036 .294
      -.022 .009 .388 .246 .128
      .613 .543 .276 .049 .296
      -.023 .014 .357 .224 .119
      .640 .538 .334 .047 .293
      -.057 -.006 .383 .243 .119
      .639 .538 .335 .046 .292
      .554 .509 .377 .157 .333
      .498 .457 .389 .176 .317

      .167 .180 .277 .175 .178
      .073 .014 .517 .374 .194
      .181 .217 .223 .227 .222
      .094 .029 .563 .404 .217
      .195 .241 .229 .212 .227
      .078 .024 .536 .365 .195
      .195 .241 .230 .212 .227
      .197 .184 .601 .413 .299
      .168 .177 .541 .455 .316

      .621 .578 .397 .102 .340
      .090 .063 .581 .401 .232
      .634 .627 .351 .145 .386
      .080 .050 .588 .412 .231
      .631 .596 .436 .150 .373
      .056 .035 .613 .424 .230
      .600 .599 .500 .224 .412
      .551 .530 .568 .366 .448
      .534 .533 .601 .399 .466
  - <<: *table
    name: Table 4.17
    caption: CCC for valence on RECOLA (FR) and SEWA's German recordings (GE).
    select: {target: valence, metric: ccc}
    figures: |
      .287 .248 .085 .024 .136
      .007 -.003 .390 .245 .121
      .227 .249 .140 .019 .134
      .025 .046 .361 .240 .143
      .325 .272 .072 -.011 .131
      .027 .050 .360 .251 .151
      .232 .159 .265 .156 .158
      .019 -.009 .406 .192 .092
      .293 .234 .343 .186 .210

      .413 .354 .552 .397 .376
      .406 .211 .571 .517 .364
      .432 .341 .561 .413 .377
      .396 .215 .581 .508 .362
      .430 .355 .480 .289 .322
      .368 .197 .564 .467 .332
      .479 .370 .583 .465 .418
      .466 .271 .562 .587 .429
      .550 .382 .598 .600 .491

      .529 .436 .334 .189 .313
      .241 .134 .623 .485 .310
      .511 .380 .372 .222 .301
      .249 .134 .633 .536 .335
      .528 .421 .381 .250 .336
      .250 .150 .637 .527 .339
      .514 .412 .534 .370 .391
      .450 .252 .617 .569 .411
      .523 .399 .601 .584 .492
