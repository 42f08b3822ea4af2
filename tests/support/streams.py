"""Generated frames, and representations fitted on them."""

import numpy as np

from emolife.scenarios.frames import Frames


def stream(values, rate=100):
    values = np.asarray(values, np.float32)
    return Frames(np.arange(len(values)) / rate, values, ())


def noise(frames, width=3, seed=0):
    return np.random.default_rng(seed).normal(5, 2, (frames, width))


def fitted(representation, *streams, seed=0):
    representation.fit(streams, np.random.default_rng(seed))
    return representation
