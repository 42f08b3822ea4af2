# EmoBed on OMG-Emotion's seven classes (Han 2020, section 4.3).
# Values marked "ours" are not given in the thesis.
experiences:
  OMG: {corpus: omg}
targets: [emotion]
inputs:
  audio: {descriptors: egemaps-functionals}
  video:  # ours, in the place of VGG-Face's fc7 averaged over the clip
    descriptors: {name: face-encoder, rate: 5}
    representation: {name: statistics, window: null}
  audio (video): [audio, video]  # predicts from the first; the second only helps
  video (audio): [video, audio]
compared_inputs: [audio (video), video (audio)]
model:  # the grids: ours, around the best values of section 4.3.2.4
  - &emobed
    name: emobed
    label: monomodal
    encoder: {name: gru, layers: 1, units: 120}
    shared: {name: gru, layers: 1, units: 120}
    alpha: 0
    beta: 0
  - {<<: *emobed, label: joint, alpha: [0.1, 0.3, 0.5, 0.7, 1.0]}
  - {<<: *emobed, label: triplet, beta: [0.02, 0.1, 0.3, 0.4, 0.8, 1.0, 1.2]}
  - {<<: *emobed, label: EmoBed, alpha: [0.1, 0.5, 1.0], beta: [0.02, 0.4, 1.0]}
training:
  epochs: 100  # ours
  patience: 20  # as in section 4.8
  learning_rate: 1e-3
  weight_decay: 1e-4
  batch_size: 64
strategies: [isolated]

published:
  - name: Table 4.5
    source: Han (2020)
    caption: F1 on OMG-Emotion's dev partition, as a fraction. The measured one is macro F1.
    select: {strategy: isolated, learned: OMG, experience: OMG, partition: dev, metric: f1, target: emotion}
    rows:
      classic monomodal: {model: monomodal}
      joint audiovisual training: {model: joint}
      crossmodal triplet training: {model: triplet}
      EmoBed: {model: EmoBed}
    columns: {audio: {input: audio (video)}, video: {input: video (audio)}}
    figures: |
      .365 .379
      .402 .421
      .407 .410
      .417 .439
