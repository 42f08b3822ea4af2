"""Acoustic descriptors from openSMILE."""

import warnings
from pathlib import Path

import numpy as np
from opensmile import FeatureSet, Smile

from emolife.scenarios.descriptors.audio import RATE, at_least
from emolife.scenarios.frames import Frames

_HERE = Path(__file__).parent
_STEP = 0.01  # seconds between low-level frames
_SHORTEST = 0.1  # seconds; openSMILE's 60 ms pitch window needs a few frames


def _run(smile: Smile, samples: np.ndarray) -> np.ndarray:
    values: np.ndarray = smile(at_least(samples, _SHORTEST), RATE)[0].T
    return values


def slopes(values: np.ndarray) -> np.ndarray:
    """The usual deltas: the least-squares slope over five frames, with the ends repeated."""
    padded = np.pad(values, [(2, 2), (0, 0)], "edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


class LowLevel:
    def __init__(self, smile: Smile, frame: float, add_deltas: bool) -> None:
        self.smile, self.frame, self.add_deltas = smile, frame, add_deltas
        self.columns = tuple(smile.feature_names)

    def from_audio(self, samples: np.ndarray) -> Frames:
        values, columns = _run(self.smile, samples), self.columns
        if self.add_deltas:
            values = np.hstack([values, slopes(values)])
            columns += tuple(f"{name}_de" for name in columns)
        # Counted, since openSMILE can give its last two frames the same time.
        times = self.frame / 2 + _STEP * np.arange(len(values))
        heard = max(1, int(np.searchsorted(times, len(samples) / RATE)))
        return Frames(times[:heard], values[:heard], columns)


class Mfcc(LowLevel):
    def __init__(self, deltas: bool) -> None:
        super().__init__(Smile(str(_HERE / "mfcc.conf"), "lld"), 0.025, deltas)
        self.columns = (*(f"mfcc{number}" for number in (*range(1, 13), 0)), "log_energy")


class Egemaps(LowLevel):
    def __init__(self, deltas: bool, count: int) -> None:
        version = {23: FeatureSet.eGeMAPSv01b, 25: FeatureSet.eGeMAPSv02}[count]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Feature set .* is deprecated")  # but asked for
            super().__init__(Smile(version, "lld"), 0.02, deltas)


class Compare(LowLevel):
    def __init__(self, deltas: bool) -> None:
        # The set defines its own deltas, which keep within voiced stretches.
        levels = "lld;lld_de" if deltas else "lld"
        super().__init__(Smile(FeatureSet.ComParE_2016, levels), 0.06, add_deltas=False)


class Functionals:
    feature_set: FeatureSet

    def __init__(self, window: float | None, hop: float) -> None:
        self.window, self.hop = window, hop
        # One pass that slides over the descriptors is a hundred times as fast as a pass per window.
        sliding = {"frameModeFunctionalsConf": _HERE / "sliding.conf", "window": window, "hop": hop}
        options = {key: str(value) for key, value in sliding.items()} if window else None
        self.smile = Smile(self.feature_set, "func", options=options)
        self.columns = tuple(self.smile.feature_names)

    def from_audio(self, samples: np.ndarray) -> Frames:
        duration = len(samples) / RATE
        if self.window is None:
            return Frames(np.array([duration / 2]), _run(self.smile, samples), self.columns)
        # openSMILE gives only full windows. Mirrored ends centre them on 0, hop, 2 hop, ...
        half = round(self.window / 2 * RATE)
        ends = half, half + round(_SHORTEST * RATE)
        mirrored = np.pad(at_least(samples, _SHORTEST), ends, "reflect")
        times = self.hop * np.arange(int(duration / self.hop + 1e-6) + 1)
        return Frames(times, _run(self.smile, mirrored)[: len(times)], self.columns)


class EgemapsFunctionals(Functionals):
    feature_set = FeatureSet.eGeMAPSv02


class CompareFunctionals(Functionals):
    feature_set = FeatureSet.ComParE_2016
