"""Bags of audio or video words (thesis 3.1.2.1), with openXBOW's windows and logarithm."""

import numpy as np

from emolife.models.representations.base import Representation, Stream, present
from emolife.models.representations.windows import spans

NOMINAL_FRAMES = 400  # 4 s at 100 Hz, the challenges' bags, whose scale ours then share
_EMPTY_COUNT = 0.001  # what openXBOW puts in every bin of a window without frames
_DISTANCES_AT_ONCE = 1_000_000


class BagOfWords(Representation):
    """log10(1 + count) of each word in the window around each step."""

    def __init__(
        self,
        words: int = 100,
        assignments: int = 1,
        window: float | None = 4.0,
        counts: str = "scaled",
        components: int | None = None,
    ) -> None:
        super().__init__(components)
        self._words = words
        self._assignments = assignments
        self._window = window
        self._scaled = counts == "scaled"
        self.sampled_frames = 4 * words

    def learn(self, sample: np.ndarray) -> None:
        # Silence repeats one frame many times, and its copies would be words that nothing uses.
        distinct = np.sort(np.unique(sample, axis=0, return_index=True)[1])
        self._state["codebook"] = sample[np.resize(distinct, self._words)]

    def transform(self, stream: Stream, steps: np.ndarray, rate: float) -> np.ndarray:
        found = present(stream.values)
        start, stop = spans(stream.times[found], steps, self._window, closed=True)
        counts = self._counts(self._nearest(self.standardised(stream.values[found])), start, stop)
        if self._scaled:
            counts *= (NOMINAL_FRAMES / np.maximum(stop - start, 1))[:, None]
        else:
            counts[stop == start] = _EMPTY_COUNT
        return np.log10(1 + counts)

    def _nearest(self, frames: np.ndarray) -> np.ndarray:
        """`[frame, assignment]`: the nearest words by Euclidean distance (eqs. 3.22, 3.23)."""
        codebook, count = self._state["codebook"], self._assignments
        half_norms = (codebook**2).sum(1) / 2
        nearest = np.empty((len(frames), count), np.int64)
        size = max(_DISTANCES_AT_ONCE // self._words, 1)
        for first in range(0, len(frames), size):
            farness = half_norms - frames[first : first + size] @ codebook.T
            nearest[first : first + size] = (
                farness.argmin(1)[:, None] if count == 1 else farness.argpartition(count - 1)
            )[:, :count]
        return nearest

    def _counts(self, nearest: np.ndarray, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
        """Each span's histogram (eq. 3.24), as a difference of running counts at its edges."""
        edges, position = np.unique(np.concatenate([start, stop]), return_inverse=True)
        next_edge = np.searchsorted(edges, np.arange(len(nearest)), side="right")
        bins = (next_edge[:, None] * self._words + nearest).ravel()
        running = np.bincount(bins, minlength=(len(edges) + 1) * self._words)
        running = running.reshape(-1, self._words).cumsum(0, dtype=np.int32)
        at_start, at_stop = np.split(running[position], 2)
        return (at_stop - at_start).astype(np.float32)
