"""Means and standard deviations over a window: the thesis's simplest functionals (4.2.1)."""

import numpy as np

from emolife.models.representations.base import Representation, Stream, present
from emolife.models.representations.windows import means, spans


class WindowStatistics(Representation):
    """All the means, then all the deviations (divisor N), of the standardised frames."""

    def __init__(self, window: float | None = 4.0, components: int | None = None) -> None:
        super().__init__(components)
        self._window = window

    def transform(self, stream: Stream, steps: np.ndarray, rate: float) -> np.ndarray:
        found = present(stream.values)
        values = self.standardised(stream.values[found]).astype(np.float64)
        start, stop = spans(stream.times[found], steps, self._window)
        mean = means(values, start, stop)
        variance = np.maximum(means(values**2, start, stop) - mean**2, 0)
        return np.hstack([mean, np.sqrt(variance)]).astype(np.float32)
