"""Acoustic descriptors from openSMILE."""

import numpy as np
import opensmile

from emolife.scenarios.descriptors.audio import RATE
from emolife.scenarios.frames import Frames


class Egemaps:
    def __init__(self, deltas: bool, count: int) -> None:
        sets = {23: opensmile.FeatureSet.eGeMAPSv01b, 25: opensmile.FeatureSet.eGeMAPSv02}
        self.smile = opensmile.Smile(sets[count], "lld")

    def from_audio(self, samples: np.ndarray) -> Frames:
        samples = np.pad(samples, (0, max(0, 1600 - len(samples))))
        values = self.smile(samples, RATE)[0].T
        return Frames(0.01 + 0.01 * np.arange(len(values)), values, tuple(self.smile.feature_names))
