"""Generated voices for the demo: three made-up cultures that show emotion by different cues."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from emolife.models.seeding import generator_for

RATE, LABEL_RATE = 16_000, 10
SECONDS = 20
DELAY = 1.0
SPEAKERS = {"train": 6, "dev": 2, "test": 2}
_HARMONICS = 12
_WANDER = 0.4  # how far the cues that carry nothing move, against those that do


@dataclass(frozen=True)
class Culture:
    """Which of the voice's cues carries each target, and the pitch that tells it apart."""

    cues: dict[str, str]
    register: float  # Hz


CULTURES = {
    "Alpha": Culture({"arousal": "pitch", "valence": "breath"}, register=170),
    "Beta": Culture({"arousal": "loudness", "valence": "brightness"}, register=120),
    "Gamma": Culture({"arousal": "brightness", "valence": "loudness"}, register=240),
}
_CUES = ("pitch", "loudness", "brightness", "breath")


def write_corpus(folder: Path) -> None:
    """Audio, traces and `manifest.csv`: the same bytes every time."""
    rows = []
    for subfolder in ("audio", "labels"):
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
    for name, culture in CULTURES.items():
        splits = [split for split, count in SPEAKERS.items() for _ in range(count)]
        for number, split in enumerate(splits, 1):
            speaker = f"{name}_{number:02d}"
            audio, labels = f"audio/{speaker}.wav", f"labels/{speaker}.csv"
            samples, traces = _recording(culture, generator_for("demo", speaker))
            soundfile.write(folder / audio, samples, RATE)
            traces.to_csv(folder / labels, index=False, float_format="%.4f")
            rows.append((audio, labels, speaker, split, name))
    manifest = pd.DataFrame(rows, columns=["audio", "labels", "speaker", "split", "culture"])
    manifest.to_csv(folder / "manifest.csv", index=False)


def _recording(culture: Culture, random: np.random.Generator) -> tuple[np.ndarray, pd.DataFrame]:
    times = np.arange(SECONDS * RATE) / RATE
    knots = np.arange(0, SECONDS + 1, 1.0)
    levels = {
        cue: random.uniform(-1, 1, len(knots)) * (1 if cue in culture.cues.values() else _WANDER)
        for cue in _CUES
    }
    cues = {cue: np.interp(times, knots, values) for cue, values in levels.items()}
    label_times = np.arange(SECONDS * LABEL_RATE) / LABEL_RATE
    traces = pd.DataFrame({"time": label_times})
    for target, cue in culture.cues.items():
        traces[target] = np.interp(label_times - DELAY, knots, levels[cue])
    return _voice(random, culture.register, **cues), traces


def _voice(
    random: np.random.Generator,
    register: float,
    pitch: np.ndarray,
    loudness: np.ndarray,
    brightness: np.ndarray,
    breath: np.ndarray,
) -> np.ndarray:
    phase = 2 * np.pi * np.cumsum(register * 2 ** (0.3 * pitch)) / RATE
    rolloff = 0.6 + 0.25 * brightness
    tone, weight = np.zeros_like(phase), np.sqrt(1 - rolloff**2)
    for harmonic in range(1, _HARMONICS + 1):
        tone += weight * np.sin(harmonic * phase)
        weight = weight * rolloff
    noise = 0.03 * 4**breath * random.standard_normal(len(phase))
    return 0.1 * 2.5**loudness * (tone + noise)
