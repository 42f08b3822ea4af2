"""Conversations constructed from RAVDESS's acted sentences, in CreativeIT's proportions.

    python tests/support/dyad_corpus.py RAVDESS_FOLDER OUT

The speech is real, but the partners never met, and nobody rated them: a speaker's arousal and
valence are the means of fixed values for their sentences' categories. No sentence is used twice.
`RAVDESS_FOLDER/manifest.csv` lists `audio`, `speaker` and `emotion`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from emolife.scenarios.descriptors.audio import RATE, audio_blocks, conform
from emolife.scenarios.experience import Source

DYADS, CONVERSATIONS = 7, 6
RATINGS = {  # arousal and valence from 1 to 5; model-labelled
    "anger": (4.6, 1.8),
    "calm": (2.0, 3.8),
    "disgust": (3.4, 1.6),
    "fear": (4.2, 1.6),
    "happiness": (4.0, 4.6),
    "neutral": (3.0, 3.0),
    "sadness": (1.8, 1.8),
    "surprise": (4.4, 3.6),
}


def build(ravdess, out):
    clips = pd.read_csv(ravdess / "manifest.csv")
    clips[["arousal", "valence"]] = [RATINGS[emotion] for emotion in clips["emotion"]]
    actors = [own for _, own in clips.groupby("speaker")]  # men and women alternate
    random, rows = np.random.default_rng(0), []
    out.mkdir(parents=True, exist_ok=True)
    for dyad in range(DYADS):
        moods = [_moods(actor, random) for actor in actors[2 * dyad : 2 * dyad + 2]]
        for number, sides in enumerate(zip(*moods, strict=True)):
            name = f"dyad{dyad + 1}_{number + 1}"
            sentences = [[_trimmed(ravdess / file) for file in side["audio"]] for side in sides]
            sound, turns = _in_turns(sentences, random)
            soundfile.write(out / f"{name}.flac", sound, RATE)
            for side, own in zip(sides, turns, strict=True):
                speaker = side["speaker"].iloc[0]
                table = f"{name}_{speaker}.csv"
                pd.DataFrame(own, columns=["start", "end"]).to_csv(out / table, index=False)
                ratings = side[["arousal", "valence"]].mean().round(3)
                rows.append((f"{name}.flac", table, name, speaker, *ratings))
    columns = ["audio", "turns", "conversation", "speaker", "arousal", "valence"]
    pd.DataFrame(rows, columns=columns).to_csv(out / "manifest.csv", index=False)


def _moods(actor, random):
    """An actor's clips, dealt to conversations so that each leans towards a few categories."""
    left, moods = actor, []
    for _ in range(CONVERSATIONS):
        mood = random.uniform(1.5, 4.5, 2)
        distances = np.linalg.norm(left[["arousal", "valence"]] - mood, axis=1)
        nearest = np.argsort(distances + random.normal(0, 0.7, len(left)))
        chosen = left.iloc[random.permutation(nearest[: len(actor) // CONVERSATIONS])]
        moods.append(chosen)
        left = left.drop(chosen.index)
    return [moods[index] for index in random.permutation(CONVERSATIONS)]


def _trimmed(path):
    samples = conform(audio_blocks(Source(path)))
    loud = np.flatnonzero(abs(samples) > 0.03 * abs(samples).max())
    return samples[loud[0] : loud[-1]]


def _in_turns(sentences, random):
    """One track of both voices, which sometimes overlap, and each one's turns in seconds."""
    sound = np.zeros(sum(len(one) + RATE for side in sentences for one in side), np.float32)
    turns, start = ([], []), 0
    for pair in zip(*sentences, strict=True):
        for own, sentence in zip(turns, pair, strict=True):
            end = start + len(sentence)
            sound[start:end] += sentence / 2
            own.append((start / RATE, end / RATE))
            start = end + round(random.uniform(-0.15, 0.4) * RATE)
    return sound[:end], turns


if __name__ == "__main__":
    build(*map(Path, sys.argv[1:]))
