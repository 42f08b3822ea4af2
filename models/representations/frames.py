"""The plainest representation: the standardised frames, at the model's rate."""

import numpy as np

from emolife.models.representations.base import Representation, Stream, present
from emolife.models.representations.windows import means, spans


class StandardFrames(Representation):
    """Faster frames are averaged down and slower ones interpolated. Missing ones read as 0."""

    def transform(self, stream: Stream, steps: np.ndarray, rate: float) -> np.ndarray:
        values = self.standardised(stream.values)
        if len(values) == 1:
            return values
        position = np.interp(steps, stream.times, np.arange(len(values)))
        before = np.minimum(position.astype(int), len(values) - 2)
        weight = (position - before)[:, None]
        result = (1 - weight) * values[before] + weight * values[before + 1]
        if np.median(np.diff(stream.times)) * rate < 0.9:
            found = present(stream.values)
            start, stop = spans(stream.times[found], steps, 1 / rate)
            result[stop > start] = means(values[found], start, stop)[stop > start]
        return result.astype(np.float32)
