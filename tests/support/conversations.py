"""Conversations with a planted drift: of generated features, or built from acted speech.

    python tests/support/conversations.py SPEECH OUT DRIFT [--microphones]

SPEECH holds EmoDB, RAVDESS, nEMO and EmotionTTS as 16 kHz mono clips, each corpus with a
manifest.csv of audio, speaker and emotion. The speech is real, but nobody in it is conversing.
"""

import argparse
import csv
from collections import defaultdict
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy.signal import lfilter

CORPORA = {"DE": "emodb", "EN": "ravdess", "PL": "nemo", "KO": "emotiontts"}
QUIET = {"neutral", "calm", "sadness", "boredom"}
DRIFTS = ("none", "approach", "recede", "settle", "converge")
RATE = 16_000
# Settings under which an analysis of generated features takes a fraction of a second.
SMALL = {
    "descriptors": "voice",
    "autoencoder": {"hidden": [8, 2, 8], "steps": 16, "batch_size": 32, "tolerance": 0.03},
}


def write_manifest(folder, rows):
    pd.DataFrame(rows).to_csv(folder / "manifest.csv", index=False)
    return folder / "manifest.csv"


def write_turns(folder, name, speakers, turns, **cells):
    """The speakers take the turns in turn. Returns their rows of the manifest."""
    rows = []
    for side, speaker in enumerate(speakers):
        file = f"{name}-{side}.csv"
        np.savetxt(folder / file, turns[side::2], "%.3f", ",", header="start,end", comments="")
        rows.append({"conversation": name, "speaker": speaker, "turns": file, **cells})
    return rows


def generated(folder, drift="none", dyads=6, meetings=1, seed=0, rooms=0.0, columns=8):
    """A minute each at 5 Hz, both voices in one table. `rooms` gives each its own gain and offset.

    Both speakers `approach` or `recede`, and only the second can `follow`. With `settle`
    everyone's variation dies down, and with `converge` everyone nears one voice.
    """
    folder.mkdir(exist_ok=True)
    random = np.random.default_rng(seed)
    times = np.arange(300) / 5
    late, side = times[:, None] / 60, (times // 3 % 2).astype(int)
    edges = np.arange(0, 61, 3)
    rows = []
    for dyad in range(dyads):
        voices = random.normal(size=(2, columns))
        own, other = voices[side], voices[1 - side]
        for meeting in range(meetings):
            towards = {"approach": 0.4 * late, "recede": 0.4 * (1 - late)}.get(drift, 0)
            towards = late * side[:, None] if drift == "follow" else towards
            centre = own * (1 - late) if drift == "converge" else own + towards * (other - own)
            noise = random.normal(size=own.shape) * (1.5 - late if drift == "settle" else 0.5)
            gain, offset = rooms * random.normal(size=(2, columns))
            table = pd.DataFrame((centre + noise) * np.exp(gain / 2) + 3 * offset).add_prefix("f")
            name = f"talk{dyad}-{meeting}"
            table.assign(time=times).to_parquet(folder / f"{name}.parquet")
            turns = np.column_stack([edges[:-1], edges[1:]])
            cells = {"features:voice": f"{name}.parquet"}
            rows += write_turns(folder, name, (f"p{dyad}", f"q{dyad}"), turns, **cells)
    return write_manifest(folder, rows)


@cache
def clips_of(speech):
    """By culture and speaker, each clip's path and whether its emotion is a quiet one."""
    clips = defaultdict(lambda: defaultdict(list))
    for culture, corpus in CORPORA.items():
        with (speech / corpus / "manifest.csv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                clip = speech / corpus / row["audio"], row["emotion"] in QUIET
                clips[culture][row["speaker"]].append(clip)
    return {culture: dict(speakers) for culture, speakers in clips.items()}


def scripts(clips, drift, random, length_of, seconds=90):
    """Pair each culture's speakers by lot. Yields a culture, two speakers and a clip per turn.

    With `approach`, ever more of the second speaker's turns are spoken in the first's voice, and
    with `recede` ever fewer. With `settle`, everyone's emotions get quieter. With `converge`, ever
    more of everyone's turns are spoken by one third person. Partners never say the same clip.
    """
    for culture, speakers in clips.items():
        names = [str(name) for name in random.permutation(sorted(speakers))]
        third = names.pop() if drift == "converge" else None
        for pair in zip(names[::2], names[1::2], strict=False):
            said, now = [], 0.0
            while now < seconds:
                side, late = len(said) % 2, random.random() < now / seconds
                borrows = {"approach": late, "recede": not late}.get(drift, False)
                voice = third if third and late else pair[0 if borrows else side]
                choices = speakers[voice][side::2]
                if drift == "settle":
                    choices = [clip for clip in choices if clip[1] == late] or choices
                said.append(choices[random.integers(len(choices))][0])
                now += length_of(said[-1])
            yield culture, pair, said


def turns_of(lengths):
    ends = np.cumsum(lengths)
    return np.column_stack([ends - lengths, ends])


def from_speech(speech, folder, drift, microphones=False, seed=0):
    """With `microphones`, each conversation has its own gain and spectral tilt."""
    folder.mkdir(parents=True, exist_ok=True)
    random, rooms = np.random.default_rng(seed).spawn(2)
    read = cache(lambda path: soundfile.read(path, dtype="float32")[0])
    rows = []
    plans = scripts(clips_of(speech), drift, random, lambda path: len(read(path)) / RATE)
    for number, (culture, pair, said) in enumerate(plans, 1):
        name, audio = f"{culture}{number:02}", np.concatenate([read(path) for path in said])
        if microphones:
            audio = lfilter([1, rooms.uniform(-0.9, 0.9)], 1, audio) * 10 ** rooms.uniform(-1, 0)
        soundfile.write(folder / f"{name}.wav", audio, RATE, "FLOAT")
        turns = turns_of([len(read(path)) / RATE for path in said])
        rows += write_turns(folder, name, pair, turns, audio=f"{name}.wav", culture=culture)
    return write_manifest(folder, rows)


def from_descriptors(clips, frames_of, folder, count, seconds, seed, drift="none"):
    """Like `from_speech`, but joining the clips' `Frames`, so that none is extracted twice.

    Where the speakers run out, they are paired anew under other names.
    """
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)

    def length_of(path):
        return len(frames_of(path).times) / 100

    rounds = (scripts(clips, drift, random, length_of, seconds) for _ in range(count))
    plans = ((again, *plan) for again, plans in enumerate(rounds) for plan in plans)
    rows = []
    for number, (again, culture, pair, said) in enumerate(islice(plans, count), 1):
        name = f"{culture}{number:03}"
        values = np.concatenate([frames_of(path).values for path in said])
        table = pd.DataFrame(values, columns=frames_of(said[0]).columns)
        table = table.assign(time=np.arange(len(table)) / 100)
        table.to_parquet(folder / f"{name}.parquet", use_dictionary=False)
        speakers = [f"{speaker}-{again}" for speaker in pair]
        cells = {"features:voice": f"{name}.parquet", "culture": culture}
        rows += write_turns(folder, name, speakers, turns_of(list(map(length_of, said))), **cells)
    return write_manifest(folder, rows)


def extracting(extractor):
    """From a clip's path to its `Frames`, each extracted once."""
    return cache(lambda path: extractor.from_audio(soundfile.read(path, dtype="float32")[0]))


def some_clips(speech, each):
    """`clips_of`, with at most this many of each speaker's, drawn by lot."""
    random = np.random.default_rng(0)
    return {
        culture: {
            speaker: [clips[index] for index in random.permutation(len(clips))[:each]]
            for speaker, clips in speakers.items()
        }
        for culture, speakers in clips_of(speech).items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("drift", choices=DRIFTS)
    parser.add_argument("--microphones", action="store_true")
    print(from_speech(**vars(parser.parse_args())))
